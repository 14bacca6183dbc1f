"""Every view and action of the owner's page, on PostgreSQL."""

import html
import json
import re

import pytest
from browsing import Visitor, exported, id_of, signed_up
from serving import Site

LIFE = [
    exported(0, "Lives in Lyon.", superseded_by=id_of(2)),
    exported(1, "We moved to Porto.", speaker="user", thread="c"),
    exported(2, "Lives in Porto.", thread="c", source={"id": id_of(1), "quote": "moved to Porto"}),
    exported(3, "Bleed the radiators.", kind="document", label="Boiler"),
    exported(4, "An app's own", kind="document", hidden=True),
]
POSTGRES = ("--backend", "postgres")


@pytest.fixture
def site(tmp_path, url):
    with Site(tmp_path) as site:
        site.env["MEMPIN_URL"] = url
        yield site


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def text(reply):
    assert reply.status == 200, reply.body
    return html.unescape(reply.body.decode())


def listed(reply):
    return re.findall(r'class="content[^>]*>(.*?)</p>', text(reply))


def notice(reply):
    assert reply.status == 303, reply.body
    return re.search(r"mempin_done=([^;]+)", str(reply.headers))[1]


def test_a_visitor_uses_every_part_of_the_page(site):
    server = site.serve(*POSTGRES, "--signup")
    ana, ben = signed_up(server), signed_up(server)
    token = ana.token()

    def do(path, **fields):
        return notice(ana.post(path, token=token, **fields))

    for visitor in (ana, ben):
        assert notice(visitor.upload("memories.jsonl", lines(LIFE))) == "imported.5.0.0"
    bens = ben.get("/download").body
    assert len(bens.splitlines()) == 5

    assert "You said “<bdi>moved to Porto" in text(ana.get("/memories"))
    assert "1 message" in text(ana.get("/chats"))
    views = {
        "/memories": ["Lives in Porto."],
        "/memories?show=outdated": ["Lives in Porto.", "Lives in Lyon."],
        "/memories?q=RADIAT": ["Bleed the radiators."],
        f"/memory?id={id_of(0)}": ["Lives in Porto.", "Lives in Lyon."],
        f"/chat?id={id_of(1)}": ["We moved to Porto."],
        "/chat": ["We moved to Porto."],
        "/documents": ["Bleed the radiators."],
        "/documents?show=hidden": ["An app's own"],
    }
    assert {path: listed(ana.get(path)) for path in views} == views
    tried = ana.post("/try", token=token, message="How do I bleed the radiators?")
    assert listed(tried) == ["Bleed the radiators."]

    assert [do("/memories", content="Likes tea") for _ in range(2)] == ["added", "known"]
    assert do("/restore", id=id_of(0)) == "restored"
    assert do("/star", id=id_of(0), standing="yes") == "starred"
    etag = re.search(r'name="etag" value="(.+?)"', text(ana.get(f"/edit?id={id_of(0)}")))[1]
    edit = {"id": id_of(0), "etag": etag, "label": "Home", "tags": "city"}
    assert do("/edit", content="Lives in Lille.", **edit) == "saved"
    assert ana.post("/edit", token=token, content="Lives in Nice.", **edit).status == 409
    assert do("/delete-chat", thread="c") == "chat-deleted"
    assert [do("/delete", id=id_of(3)) for _ in range(2)] == ["deleted", "gone"]
    kept = [json.loads(line)["content"] for line in ana.get("/download").body.splitlines()]
    assert kept == ["Lives in Lille.", "An app's own", "Likes tea"]
    assert do("/erase", confirm="erase") == "erased"
    assert ana.get("/download").body == b""

    old, made = ana, ana.post("/new-key", token=token)
    ana = Visitor(server, re.search(r"mpk_\w+", made.headers["Set-Cookie"])[0])
    token = ana.token()
    assert "Another key still opens" in text(ana.get("/connect"))
    assert (do("/revoke-others"), old.get("/data").status) == ("revoked", 401)
    assert (do("/close", confirm="close"), ana.get("/data").status) == ("closed", 401)
    assert ben.get("/download").body == bens


def test_an_accounts_spaces_and_rooms_are_searched_and_downloaded(site):
    room = f"?domain={site.run(*POSTGRES, 'rooms', 'create', 'Choir')['address']}"
    owner = Visitor(site.serve(*POSTGRES), site.key(*POSTGRES))
    facts = lines(exported(n, f"Fact {n}") for n in range(1100))  # Over one batch of a search.
    assert notice(owner.upload("a.jsonl", facts, "?domain=ana")) == "imported.1100.0.0"
    assert notice(owner.upload("MEMORY.md", b"- Fact of the room", room)) == "imported.1.0.0"

    assert re.search("1,100 memories.*Choir", text(owner.get("/domains")), re.DOTALL)
    last = owner.get("/memories?domain=ana&q=fac&from=1098")
    assert ("1,100 matches" in text(last), listed(last)) == (True, ["Fact 1", "Fact 0"])
    assert listed(owner.get("/memories?domain=ana&from=1099")) == ["Fact 0"]
    assert listed(owner.get(f"/memories{room}&q=fac")) == ["Fact of the room"]
    assert len(owner.get("/download").body.splitlines()) == 1101
