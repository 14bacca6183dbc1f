"""Random calls by several accounts and pins on one file, each judged by a reference model.

MODEL_SEEDS=100-600 runs other seeds, and MODEL_SEEDS=7 one alone.
"""

import json
import os
import pickle
import re
import subprocess
from collections import Counter
from dataclasses import replace

import accounts
import memories
import pytest
import records
from abi import Client
from moves import ON_ACCOUNTS, ON_MEMORIES, ON_RECORDS, WORD, Moves
from state import ROOM, Caller, RefusedError, require

FIRST, _, LAST = os.environ.get("MODEL_SEEDS", "1-8").partition("-")
STEPS = 600

UUID = re.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
PRIVATE = re.compile(rf"{WORD.pattern}|ZQB+|{UUID.pattern}|(?:room|inv|mnvr)_\w{{26,}}")

# An operation's tool, and the arguments that it takes.
TOOLS = {
    "write": ("memory_write", "content concepts supersedes domain"),
    "search": ("memory_read", "query limit domain exclude_author"),
    "recent": ("memory_list_recent", "limit domain exclude_author"),
    "forget": ("memory_forget", "ids"),
    "feedback": ("memory_feedback", "ids outcome domain"),
    "graph": ("memory_graph", "seeds limit domain"),
    "stats": ("memory_stats", ""),
    "list_rooms": ("memory_list_rooms", ""),
    "list_secrets": ("vault_list", ""),
    "create_room": ("memory_create_room", "name"),
    "invite_to_room": ("memory_invite_to_room", "room_id scope max_uses"),
    "join_room": ("memory_join_room", "code"),
}
PINNED_TOOLS = ["write", "search", "recent", "forget", "feedback", "graph"]
TOOL_KEYS = {"memory_id": "id", "created_at": "timestamp", "memory_count": "memories"}
# Lists that have no promised order, and the key that tells their items apart.
UNORDERED = {"rooms": "room_id", "members": "account", "secrets": "alias"}


def private(*values):
    return set(PRIVATE.findall(repr(values)))


def normalise(value):
    """Spells a tool's result as its operation's, and turns unordered lists into objects."""
    if isinstance(value, list):
        return [normalise(item) for item in value]
    if not isinstance(value, dict):
        return value
    value = {TOOL_KEYS.get(key, key): normalise(item) for key, item in value.items()}
    for key in value.keys() & UNORDERED:
        by_name = {item[UNORDERED[key]]: item for item in value[key]}
        assert len(by_name) == len(value[key])
        value[key] = by_name
    return value


def assert_fits(got, expected, partial):
    """None forbids a key. A tool's result is `partial`: it leaves fields out."""
    if isinstance(expected, dict):
        if partial and expected.get("writer"):
            expected = expected | {"author": expected["author"] or expected["writer"]}
        for key, value in expected.items():
            if key in UNORDERED or key == "domains":
                assert sorted(got[key]) == sorted(value)
            if not partial or key in got:
                assert_fits(got.get(key), value, partial)
    elif isinstance(expected, list):
        for pair in zip(got, expected, strict=True):
            assert_fits(*pair, partial)
    else:
        assert got == (pytest.approx(expected, abs=1e-3) if type(expected) is float else expected)


class Run:
    def __init__(self, seed, store):
        self.moves, self.store, self.clients = Moves(seed), store, {}
        self.outcomes = Counter()

    def client(self, who):
        who = replace(who, is_model=False)
        if who not in self.clients:
            tools = [TOOLS[op][0] for op in (PINNED_TOOLS if who.pin else TOOLS)]
            options = {"account": who.account, "vault_key": who.vault_key, "tools": tools}
            options["all_domains"] = who.all_domains
            self.clients[who] = Client(
                self.store | options | ({"domain": who.pin} if who.pin else {})
            )
        return self.clients[who]

    def close(self):
        while self.clients:
            self.clients.popitem()[1].close()

    def send(self, who, op, args, tool=None):
        """`tool` is None for an operation, or says whether the call was approved."""
        request = {"op": op, "args": args}
        if tool is not None:
            names = {"ids": "memory_ids"} | ({"limit": "top_k"} if op == "search" else {})
            args = {names.get(key, key): value for key, value in args.items()}
            request = {"tool": TOOLS[op][0], "args": args, "approved": tool, "raw": True}
        return self.client(who).call(request)

    def ask(self, who, op, args, tool=None):
        """Follows cursors. Gives the error's code, the result, and all that was said."""
        said, items, cursor = [], [], {}
        while True:
            said.append(self.send(who, op, args | cursor, tool))
            body = said[-1].get("result", said[-1])
            if "error" in body:
                return body["error"]["code"], {}, said
            body.pop("left_out", None)
            got = normalise(body.get("structuredContent", body))
            items += got.get("items", [])
            if not got.get("next_cursor"):
                break
            cursor = {"cursor": got["next_cursor"]}
        if op == "stats" and tool is None:
            got["domains"] = {domain["name"]: domain["memories"] for domain in got["domains"]}
        return None, got | ({"items": items} if "items" in got else {}), said

    def predict(self, who, op, args, tool, got):
        state = self.moves.state
        if tool is not None:
            require(not who.pin or op in PINNED_TOOLS, "unknown_tool")
            in_room = (who.pin or args.get("domain", "")).startswith(ROOM)
            changes_room = in_room and op in ("write", "forget")
            require(tool or not (changes_room or op.endswith("_room")), "approval_required")
        if op in ON_ACCOUNTS:
            require(not who.pin, "unsupported")
            return getattr(accounts, op)(state, who, args, got)
        if who.pin and tool is None:
            for part in [args, *(args["items"] if op == "write_many" else [])]:
                require(part.get("domain", who.pin) == who.pin, "invalid_domain")
        reference = records if op in ON_RECORDS else memories
        expected = getattr(reference, "import_" if op == "import" else op)(state, who, args, got)
        if op == "stats" and tool is not None:
            expected["domains"] = [name for name in got["domains"] if name in expected["domains"]]
        return expected

    def within_reach(self, who, op, args):
        """All that the caller may be told, whatever the operation's own rules say."""
        state = self.moves.state
        if op in ON_ACCOUNTS:
            rooms = {key: r.name for key, r in state.rooms.items() if who.account in r.members}
            own = [key for key in rooms if state.rooms[key].owner == who.account]
            invitations = [i.invite_id for i in state.invitations.values() if i.room_id in own]
            secrets = accounts.list_secrets(state, who, {}, {})
            return set() if who.pin else private(rooms, invitations, secrets)
        reach = private(who.pin)
        for part in args.get("items", [{}]):
            try:
                reach |= private(state.scope(who, args | part))
            except RefusedError:
                continue
        return reach

    def assert_foreign_ids_are_unknown(self, who, op, args, tool, said):
        """The same call with ids that nobody has must get the same answer, word for word."""
        text, answer = json.dumps(args), json.dumps(said[0])
        for key in dict.fromkeys(UUID.findall(text)):
            unknown = self.moves.unknown_id()
            text, answer = text.replace(key, unknown), answer.replace(key, unknown)
        assert self.send(who, op, json.loads(text), tool) == json.loads(answer)

    def step(self, who, op, args, tool=None):
        moves, who = self.moves, replace(who, is_model=tool is not None)
        reach = self.within_reach(who, op, args)
        code, got, said = self.ask(who, op, args, tool)
        print(who, op, args, {None: "", True: "approved tool", False: "tool"}[tool], code or got)
        if op == "import" and not code:
            where = {"domain": who.pin or args.get("domain", "general")}
            got["last_id"] = self.ask(who, "export", where)[1]["items"][-1]["id"]

        before = pickle.dumps(moves.state)
        try:
            expected = self.predict(who, op, args, tool, got)
        except RefusedError as refusal:
            moves.state, expected, allowed = pickle.loads(before), {}, refusal.args
        else:
            allowed = (None,)
        assert code in allowed
        assert_fits(got, expected, partial=tool is not None)
        self.outcomes[op, code] += 1

        granted = [
            got.get(key) for key in ("code", "invite_id", "value", "etag") if op != "list_secrets"
        ]
        if (op, code) == ("write_many", "conflict"):  # It may name an id of the undone batch.
            granted += set(UUID.findall(repr(said))) - private(moves.state)
        assert private(said) <= reach | self.within_reach(who, op, args) | private(args, granted)
        ids = set(UUID.findall(repr(args)))
        if ids and not ids & reach and op != "import":
            self.assert_foreign_ids_are_unknown(who, op, args, tool, said)
        if op == "write" and got.get("stored"):
            where = {"domain": who.pin or args.get("domain", "general")}
            memory = memories.held(moves.state.scope(who, where))[got["id"]]
            moves.records.append(dict(memory))

    def play(self):
        for _ in range(STEPS):
            who, op, args = self.moves.next()
            tool = None
            if op in TOOLS and (op != "forget" or "ids" in args) and self.moves.chance(0.35):
                args = {key: args[key] for key in TOOLS[op][1].split() if key in args}
                tool = self.moves.chance(0.8)
            self.step(who, op, args, tool)
            if op == "get" and self.moves.chance(0.3):
                self.expire(who, args)

    def expire(self, who, args):
        """Reads must show no trace of it, before a sweep as after one."""
        if "result" not in self.send(who, "update", args | {"expires_at": "2001-01-01"}):
            return
        domain = self.moves.state.holder(who, {}, args["id"])
        domain.note_write(who)
        records.expire(self.moves.state, who, args, {})
        for op in ("export", "recent", "threads"):
            self.step(who, op, {"domain": domain.name})
        self.step(who, "get", args)
        assert self.send(who, "sweep", {"domain": domain.name})["result"] == {"erased": 1}

    def audit(self):
        state = self.moves.state
        for owner, name in list(state.domains):
            account = owner or state.rooms[name.removeprefix(ROOM)].owner
            self.step(Caller(account, name), "export", {})
        report = self.send(Caller("ana"), "check", {})["result"]
        assert (report["ok"], report["problems"]) == (True, [])

    def assert_files_hold_only_what_is_kept(self, folder):
        state = self.moves.state
        # Another process reads them: closing a file here would drop SQLite's locks on it.
        files = subprocess.run(["cat", *folder.iterdir()], capture_output=True, check=True).stdout
        found = private(files.decode("latin-1"))
        secrets = [(alias, secret["context"]) for (_, alias), secret in state.secrets.items()]
        texts = [m["content"] for d in state.domains.values() for m in d.memories.values()]
        kept = private(state.domains, state.rooms, secrets)
        assert not (found & {*self.moves.words, *state.invitations}) - kept
        assert private(texts) <= found


@pytest.fixture(scope="module")
def outcomes():
    """A generator that no longer reaches some operation would pass without testing it."""
    total = Counter()
    yield total
    if total.total() >= 8 * STEPS:
        for op in ON_MEMORIES | ON_ACCOUNTS:
            assert total[op, None], f"{op} never succeeded"
            assert any(code for name, code in total if name == op), f"{op} was never refused"


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_every_answer_is_what_the_model_allows(seed, tmp_path, outcomes, monkeypatch):
    monkeypatch.delenv("MEMPIN_VAULT_KEY", raising=False)
    run = Run(seed, {"path": str(tmp_path / "memory.db")})
    try:
        run.play()
        run.audit()
        run.assert_files_hold_only_what_is_kept(tmp_path)
    finally:
        run.close()
    outcomes.update(run.outcomes)
