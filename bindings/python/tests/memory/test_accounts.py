import asyncio
import traceback

import pytest
from mempin import AsyncMemory, AuthError, ConflictError, InvalidInputError, Memory, MempinError

TOOLS = [
    *("memory_write", "memory_read", "memory_list_recent", "memory_feedback", "memory_graph"),
    *("memory_stats", "memory_list_rooms", "vault_list"),
    *("memory_create_room", "memory_invite_to_room", "memory_join_room"),
]
KEY = "ab" * 32


def test_two_accounts_share_a_room_through_all_11_tools():
    ana, ben = (Memory(account=name, tools=TOOLS, vault_key=KEY) for name in ("ana", "ben"))
    unused = set(TOOLS)

    def use(memory, tool, **args):
        result = memory.call(tool, args, approved=True)
        assert not result.is_error, result.text
        unused.discard(tool)
        return result.structured_content

    room = use(ana, "memory_create_room", name="Launch")
    domain = room["address"]
    code = use(ana, "memory_invite_to_room", room_id=room["room_id"])["code"]
    use(ben, "memory_join_room", code=code)
    assert use(ben, "memory_list_rooms")["rooms"][0]["address"] == domain
    use(ben, "memory_write", content="Ships in May.", concepts=["may", "ship"], domain=domain)
    [record] = ana.recent(domain=domain)
    assert record.writer == "ben"
    assert "in May" in str(use(ana, "memory_read", query="ships", domain=domain))
    assert "in May" in str(use(ana, "memory_list_recent", domain=domain))
    rating = use(ana, "memory_feedback", memory_ids=[record.id], outcome=1, domain=domain)
    assert rating["updated_count"] == 1
    assert len(use(ana, "memory_graph", seeds=["may"], domain=domain)["edges"]) == 1
    use(ana, "memory_stats")
    ana.put_secret("shop", "hunter2")
    assert use(ana, "vault_list")["secrets"][0]["alias"] == "shop"
    assert use(ben, "vault_list")["secrets"] == []
    assert not unused


def test_an_owner_manages_a_room():
    ana, ben = Memory(account="ana"), Memory(account="ben")
    room = ana.create_room("Launch")
    invitation = ana.invite_to_room(room.room_id, max_uses=3)
    assert invitation.code not in repr(invitation)
    ben.join_room(invitation.code)
    ben.leave_room(room.room_id)
    ben.join_room(invitation.code)
    assert [member.account for member in ana.list_members(room.room_id)] == ["ana", "ben"]
    ana.remove_member(room.room_id, "ben")
    with pytest.raises(AuthError):
        ben.recent(domain=room.address)
    ana.revoke_invite(invitation.invite_id)
    assert ana.list_invites(room.room_id)[0].revoked
    with pytest.raises(ConflictError) as caught:
        ben.join_room(invitation.code)
    assert invitation.code not in repr([caught.value, vars(caught.value)])
    ana.archive_room(room.room_id)
    with pytest.raises(AuthError):
        ana.recent(domain=room.address)


def test_the_vault_hides_values_and_none_is_not_the_key_in_the_environment(monkeypatch):
    monkeypatch.setenv("MEMPIN_VAULT_KEY", KEY)
    memory = Memory(vault_key=KEY)
    assert KEY not in repr([memory, vars(memory), vars(memory._client)])
    memory.put_secret("shop", "hunter2")
    secret = Memory().get_secret("shop")
    assert secret.value == "hunter2"
    assert str(secret) == "SecretValue(alias='shop', value=<hidden>)"
    for key, code in [(None, "missing_key"), ("cd" * 32, "wrong_vault_key")]:
        with pytest.raises(InvalidInputError) as caught:
            Memory(vault_key=key).get_secret("shop")
        assert caught.value.code == code
    assert memory.delete_secret("shop").erased == 1


def test_a_key_names_its_holder_until_it_is_revoked_and_stays_out_of_logs():
    admin, ana = Memory(), Memory(account="ana")
    new = ana.create_key(domain=7, label="laptop", max_memories=5)
    assert repr(new) == f"NewKey(id={new.id!r}, key=<hidden>, account='ana', domain='7')"
    assert new.to_dict()["key"] == new.key
    holder = admin.check_key(new.key)
    assert (holder.account, holder.domain, holder.max_memories) == ("ana", "7", 5)

    assert admin.revoke_key(new.id, all_accounts=True) is None
    assert [(key.label, key.revoked) for key in ana.list_keys()] == [("laptop", True)]
    with pytest.raises(AuthError) as caught:
        admin.check_key(new.key)
    assert caught.value.service_code == "revoked_key"
    assert new.key not in repr([caught.value, vars(caught.value)])
    with pytest.raises(InvalidInputError, match="domain"):
        ana.create_key(domain=None)


def test_the_key_operations_can_be_awaited():
    async def main():
        async with AsyncMemory() as memory:
            new = await memory.create_key()
            assert (await memory.check_key(new.key)).domain is None
            await memory.revoke_key(new.id)
            return await memory.list_keys()

    assert [key.revoked for key in asyncio.run(main())] == [True]


def test_corrections_and_ratings_survive_an_export(memory):
    old = memory.write("Lives in Lyon.")
    new = memory.write("In Porto.", supersedes=[old.id])
    assert new.superseded == [old.id]
    assert memory.update(old.id, label="Home").superseded_by == new.id
    memory.feedback([new.id], 1)
    records = list(memory.export())
    assert records[1].feedback[0]["count"] == 1

    copy = Memory(path=":memory:")
    copy.import_(items=records)
    assert list(copy.export()) == records
    assert [record.content for record in copy.recent()] == ["In Porto."]
    assert len(list(copy.iter_recent(include_superseded=True))) == 2
    reports = []
    copy.reindex(on_progress=reports.append)
    assert reports[0].phase == "indexing"


def test_an_export_that_leaves_out_another_account_says_so(caplog, monkeypatch):
    monkeypatch.setattr("mempin._warnings._warned", {})
    Memory(account="ben").write("Likes tea.")
    assert list(Memory(domain="ana").export()) == []
    assert caplog.text == ""
    assert list(Memory().export()) == []
    assert "other accounts" in caplog.text


@pytest.mark.parametrize("kind", [Memory, AsyncMemory])
@pytest.mark.parametrize(
    ("method", "before"), [("put_secret", ["bad alias"]), ("join_room", []), ("check_key", [])]
)
def test_no_frame_of_a_failed_call_holds_its_secret(kind, method, before):
    async def call():
        outcome = getattr(kind(vault_key=KEY), method)(*before, "hunter" + str(2))
        return await outcome if kind is AsyncMemory else outcome

    with pytest.raises(MempinError) as caught:
        asyncio.run(call())
    report = traceback.TracebackException.from_exception(caught.value, capture_locals=True)
    assert "hunter2" not in "".join(report.format())
