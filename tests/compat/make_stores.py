"""Makes format-N/ for the format that the built library writes. Never for a released one.

scripts/env .tools/python/bin/python tests/compat/make_stores.py
"""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / folder) for folder in ("model", "net", "support")]

from abi import BUILD, Json  # noqa: E402
from postgres import Postgres, program  # noqa: E402
from sealing import edited  # noqa: E402
from stores import UNPROMISED, embedder, extractor, perform, without  # noqa: E402

ACME = {"account": "acme"}
ANA = ACME | {"domain": "ana"}
BEN, CHO, DEV = ({"account": name} for name in ("ben", "cho", "dev"))
HEX_KEY = ACME | {"vault_key": "0123456789abcdef" * 4}
PASSPHRASE = BEN | {"vault_key": "a passphrase for the tests"}
YEAR_2200_US = 7_258_118_400_000_000
# What a change makes up anew on each run.
MINTED = {"id", "key", "room_id", "address", "room_address", "invite_id", "code", "expires_at"}
MINTED |= {"share_message", "join_url", "updated_at", "etag"}


class Script:
    """Fills a store, and collects the steps that will later be put to it."""

    def __init__(self, store: Json) -> None:
        self.store = store
        self.reads: list[Json] = []
        self.changes: list[Json] = []

    def do(self, who: Json, op: str, /, **args: object) -> Any:
        event = perform(self.store, {"as": who, "op": op, "args": args})
        assert "result" in event, (op, event)
        return event["result"]

    def read(self, who: Json, op: str, /, **args: object) -> None:
        self.reads.append({"as": who, "op": op, "args": args})

    def change(self, who: Json, op: str, /, **args: object) -> None:
        self.changes.append({"as": who, "op": op, "args": args})


def add_memories(s: Script) -> None:
    whole = {
        "content": "Moved the standup to Tuesdays.\nЗустріч, 会議, café 🍵",
        "timestamp": "2024-02-29T12:34:56.789012Z",
        "speaker": "Ana",
        "author": "calendar",
        "concepts": ["Meetings", "work"],
        "label": "Weekly rhythm",
        "metadata": {"source": {"app": "chat", "ids": [1, 2.5, None, True]}},
        "ref": "turn-1",
    }
    turn = s.do(ANA, "write", **whole)["id"]
    tea = s.do(ANA, "write", content="Likes green tea.", concepts=["drinks", "mornings"])["id"]
    run = s.do(ANA, "write", content="Runs at dawn.", concepts=["sport", "mornings"])["id"]
    old = s.do(ANA, "write", content="Uses Neovim.", timestamp="1969-07-20")["id"]
    new = s.do(ANA, "write", content="Uses Emacs.", supersedes=[old])["id"]
    s.do(ANA, "update", id=new, content="Uses Helix.")
    gone = s.do(ANA, "write", content="Owns a parrot.")["id"]
    s.do(ANA, "forget", id=gone)
    s.do(ANA, "feedback", ids=[tea, run], outcome=1)
    s.do(ANA, "feedback", ids=[turn], outcome=-0.5)
    s.do(ACME, "write", content="The office closes in August.", idempotency_key="office")
    s.do(ACME, "write", content="Will be erased.", domain="left")
    s.do(ACME, "erase", domain="left")
    s.do(BEN, "write", content="Another account's Ana dislikes tea.", domain="ana")
    s.do({}, "write", content="Long. " + "The default account's pages overflow. " * 130)

    for memory in (turn, tea, old, gone):
        s.read(ANA, "get", id=memory)
    s.read(BEN, "get", id=tea)
    for query in ("beverage", "ide"):
        s.read(ANA, "search", query=query, limit=1)
    by_words = ANA | {"embedder": None}
    for query in ("tea", "running", "会議", "cafe", "rhythm", "drinks", "neovim", "parrot"):
        s.read(by_words, "search", query=query)
    s.read(by_words, "search", query="neovim", include_superseded=True, until="1970-01-01")
    s.read(by_words, "context", query="helix")
    s.read(ANA, "recent", include_superseded=True)
    s.read(ANA, "graph", seeds=["drinks"], depth=2)
    for who in (ACME, BEN, {}):
        s.read(who, "stats")
        s.read(who, "export")

    s.change(ANA, "reindex")
    s.change(ANA, "write", content=" Likes green tea. ")
    s.change(ANA, "write", **whole | {"content": "The same ref."})
    s.change(ANA, "write", content="Likes black tea.", concepts=["drinks"], supersedes=[tea])
    s.change(ANA, "write_many", items=[whole, {"content": "Plays chess."}])
    s.change(ANA, "capture", messages=[{"role": "user", "text": "I am learning Welsh."}])
    s.change(ANA, "import", items=[{"content": "Keeps bees.", "timestamp": "2020-01-01"}])
    s.change(by_words, "search", query="bees")
    s.change(ANA, "update", id=turn, content="Moved the standup to Fridays.")
    s.change(ANA, "feedback", ids=[run], outcome=-1)
    s.change(ANA, "forget", ids=[run, new])
    s.change(BEN, "erase", domain="ana")
    s.change(ACME, "stats")


def add_later_blocks(s: Script) -> None:
    """Only a memory beyond the first block of the index shows how large a block is."""
    veteran = {"account": "veteran"}
    for _ in range(13):
        passing = s.do(veteran, "write_many", items=[{"content": f"{n}"} for n in range(20)])
        s.do(veteran, "forget", ids=[item["id"] for item in passing["items"]])
    s.do(veteran, "write", content="Brews tea.")

    s.read(veteran, "search", query="beverage")
    s.read(veteran | {"embedder": None}, "search", query="brewing")


def add_threads_and_records(s: Script) -> None:
    ivo, hello = {"account": "ivo", "domain": "ivo"}, {"role": "user", "text": "Plan my week."}
    by_words = ivo | {"embedder": None}
    for answer in ("Rest.", "Sail."):
        s.do(ivo, "capture", messages=[hello], answer=answer, thread="week")
    s.do(ivo, "append_items", thread="week", contents=['{"n": 1}', '{"n": 2}'])
    s.do(ivo, "put", content="Dark.", ref="settings/theme", hidden=True, metadata={"size": 2})
    s.do(ivo, "write", content="Is in Oslo.", timestamp="2024-03-15", expires_at="2200-01-01")
    s.do(ivo, "write", content="Meine Krankenversicherung endet morgen.", timestamp="2024-03-09")
    handbook = "# Handbook\n\n" + "Trains are booked early. " * 50 + "\n\n## Pets\n\nFerrets only."
    s.do(ivo, "write", content=handbook, kind="document")
    old = s.do(ivo, "write", content="Lives in Lyon.")["id"]
    s.do(ivo, "write", content="Lives in Porto.", supersedes=[old])
    s.do(ivo, "write", content="Lives in Porto.")

    for query in ("ferrets", "Welche Versicherung habe ich?", "10 March 2024"):
        s.read(by_words, "search", query=query, limit=1)
    s.read(ivo, "threads")
    s.read(ivo, "list_items", thread="week")
    s.read(ivo, "get", ref="settings/theme")
    s.read(ivo, "recent", where={"size": {"$gt": 1}})
    s.read(ivo, "export")

    s.change(ivo, "capture", messages=[hello], answer="Sail.", thread="week")
    s.change(ivo, "pop_items", thread="week")
    s.change(ivo, "append_items", thread="week", contents=["{}"])
    s.change(ivo, "clear_items", thread="week")
    # Before any fact changes, since its answer would then hold the day of the test.
    s.change(ivo, "session_context", thread="coding", restart=True)
    s.change(ivo, "put", content="Light.", ref="settings/theme")
    s.change(ivo, "rename", ref_prefix="settings/", to="look/")
    s.change(
        ivo,
        "file_command",
        input={"command": "create", "path": "/memories/a", "file_text": "Rows."},
    )
    s.change(ivo, "restore", id=old)
    s.change(ivo, "forget", kind="document")
    s.change(ivo | {"retain_days": 36500}, "sweep")


def add_facts(s: Script) -> None:
    zoe = {"account": "zoe", "domain": "zoe"}
    chat = [{"role": "user", "text": "I keep two ferrets.", "id": "m1"}]

    def extract(*facts: Json) -> Json:
        with extractor(list(facts)) as option:
            return perform(
                s.store, {"as": zoe | {"extractor": option}, "op": "extract", "args": {}}
            )

    s.do(zoe, "write", content="Is allergic to nuts.", standing=True)
    for thread in ("pets", "vet"):
        s.do(zoe, "capture", messages=chat, answer="Two ferrets, noted.", thread=thread)
        extract({"quote": "I keep two ferrets", "text": "Keeps two ferrets."})
    s.do(zoe, "capture", messages=[{"role": "user", "text": "I row on Sundays."}])
    assert "error" in extract(*[{}] * 100)
    asked = [{"role": "user", "text": "Where do I row?"}]
    s.do(zoe, "context", messages=asked, thread="sport")

    s.read(zoe, "profile")
    s.read(zoe, "recent", kind="fact")
    later = [*asked, {"role": "assistant", "text": "On the lake."}, {"role": "user", "text": "Hi"}]
    s.read(zoe, "context", messages=later, thread="sport")
    s.change(zoe, "forget", thread="pets")
    s.change(zoe, "forget", kind="fact")
    s.change(zoe, "threads")


def add_by_sql(db: sqlite3.Connection) -> None:
    """What no call can leave for as long as the test needs it, or without a local model."""
    db.execute("UPDATE invite SET expires_at = ?", [YEAR_2200_US])
    db.execute("UPDATE given SET given_at = ?", [YEAR_2200_US])
    db.execute("UPDATE batch SET process = 1, free_at = 1")
    db.execute("""INSERT INTO setting VALUES ('embedder', '{"local": "example/absent"}')""")
    db.execute(
        "INSERT INTO sentence_vector SELECT domain_id, id, 1, zeroblob(2 * (4 + dimensions))"
        " FROM vector_space LIMIT 1"
    )


def add_rooms(s: Script) -> None:
    room = s.do(ACME, "create_room", name="Launch", description="Plans for the launch")
    here, address = {"room_id": room["room_id"]}, room["address"]
    writers = s.do(ACME, "invite_to_room", **here, max_uses=5)
    readers = s.do(ACME, "invite_to_room", **here, scope="read")
    revoked = s.do(ACME, "invite_to_room", **here)
    s.do(ACME, "revoke_invite", invite_id=revoked["invite_id"])
    for who, invitation in ((BEN, writers), (CHO, readers), (DEV, writers)):
        s.do(who, "join_room", code=invitation["code"])
    s.do(ACME, "remove_member", **here, account="dev")
    s.do(ACME, "write", content="The launch is in May.", domain=address, ref="plan")
    s.do(BEN, "write", content="Ben writes the launch notes.", domain=address, ref="plan")
    archived = s.do(ACME, "create_room", name="Last year")
    s.do(ACME, "write", content="It shipped.", domain=archived["address"])
    s.do(ACME, "archive_room", room_id=archived["room_id"])

    for who in (ACME, BEN, CHO, DEV):
        s.read(who, "list_rooms")
        s.read(who, "recent", domain=address)
    s.read(ACME, "recent", domain=archived["address"])
    s.read(ACME, "list_members", **here)
    s.read(ACME, "list_invites", **here)

    s.change(CHO, "write", content="A reader may not.", domain=address)
    s.change(BEN, "write", content="A writer may.", domain=address)
    s.change(DEV, "join_room", code=writers["code"])
    for invitation in (revoked, readers, writers):
        s.change({"account": "eve"}, "join_room", code=invitation["code"])
    s.change(ACME, "invite_to_room", **here)
    s.change(ACME, "revoke_invite", invite_id=writers["invite_id"])
    s.change(ACME, "remove_member", **here, account="ben")
    s.change(CHO, "leave_room", **here)
    s.change(ACME, "archive_room", **here)
    s.change(ACME, "create_room", name="Next year")


def add_secrets_and_keys(s: Script) -> None:
    s.do(HEX_KEY, "put_secret", alias="shop", value="sésame", context="Refunds", concepts=["pay"])
    s.do(PASSPHRASE, "put_secret", alias="door", value="1234")
    laptop = s.do(
        ANA, "create_key", label="laptop", max_memories=100, max_bytes=10**7, exclusive=True
    )
    whole_account = s.do(BEN, "create_key")
    revoked = s.do(ACME, "create_key", domain="claimed")
    s.do(ACME, "revoke_key", id=revoked["id"])

    s.read(HEX_KEY, "get_secret", alias="shop")
    s.read(PASSPHRASE, "get_secret", alias="door")
    s.read(ACME | {"vault_key": "f" * 64}, "get_secret", alias="shop")
    s.read(ACME, "list_secrets")
    for key in (laptop, whole_account, revoked):
        s.read({}, "check_key", key=key["key"])
    s.read({}, "list_keys", all_accounts=True)

    s.change(BEN, "create_key", domain="claimed", exclusive=True)
    s.change(ACME, "create_key", domain="claimed", exclusive=True)
    s.change(ACME, "revoke_key", id=laptop["id"])
    s.change({}, "check_key", key=laptop["key"])
    s.change(HEX_KEY, "put_secret", alias="shop", value="new")
    s.change(HEX_KEY, "get_secret", alias="shop")
    s.change(BEN, "delete_secret", alias="door")


def record(store: Json, step: Json, unpromised: set[str]) -> Json:
    event = perform(store, step)
    return step | {"gives": without(unpromised if "result" in event else {"message"}, event)}


def dump_as_postgres(path: Path) -> str:
    with Postgres(fsync="off") as server:
        url = server.create_database()
        copy = [
            str(BUILD / "mempin"),
            "--path",
            str(path),
            "copy",
            "--all-accounts",
            "--to-backend",
            "postgres",
        ]
        subprocess.run(copy, env={"MEMPIN_TO_URL": url}, check=True, stdout=subprocess.DEVNULL)
        options = ["--schema=mempin", "--no-owner", "--no-privileges", "--dbname", url]
        dump = subprocess.check_output([program("pg_dump"), *options], text=True)
    # Comments and psql's own commands tie a dump to one version of PostgreSQL.
    return re.sub(r"^(--.*|\\(un)?restrict .*|)\n", "", dump, flags=re.MULTILINE)


def make() -> Path:
    path = Path("memory.db").resolve()
    with embedder() as (option, _):
        s = Script({"path": str(path), "embedder": option})
        for add in (add_memories, add_later_blocks, add_threads_and_records, add_facts):
            add(s)
        add_rooms(s)
        add_secrets_and_keys(s)
        s.read({}, "check")
        s.change({}, "check")
        folder = HERE / f"format-{s.do({}, 'check')['format']}"
        with edited(path) as db:
            add_by_sql(db)
        folder.mkdir(exist_ok=True)
        shutil.copyfile(path, folder / "memory.db")
        (folder / "postgres.sql").write_text(dump_as_postgres(path))
        steps = [record(s.store, step, UNPROMISED) for step in s.reads]
        steps += [record(s.store, step, UNPROMISED | MINTED) for step in s.changes]
    lines = (json.dumps(step, ensure_ascii=False) + "\n" for step in steps)
    (folder / "steps.jsonl").write_text("".join(lines))
    return folder


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        print(f"Made {make()}")
