"""Random calls. Callers borrow each other's words, ids, codes and addresses."""

import random
import re
import uuid
from collections.abc import Sequence
from typing import Any

from abi import Json
from memories import held
from state import ROOM, Caller, RefusedError, State

# Of one length and with no vowel, so that no stemmer makes two of them one.
WORD = re.compile("zq[bcdfghjkmnpqrtvwxz]{8}")
ACCOUNTS = ["ana", "Ana", "ben"]
LOOK_ALIKES = ["zqbbbbbbbb", "ZQBBBBBBBB", "zqbbbbbbbb ", "zq%", "zqcccccccc-\xe9"]
DOMAINS = [*LOOK_ALIKES, "zqcccccccc-e\u0301", "general"]
VAULT_KEYS = ["1f" * 32] * 4 + ["2e" * 32, None]
NO_ROOM = "room_" + "0" * 26

ON_MEMORIES = {"write": 22, "write_many": 5, "import": 4, "update": 5, "forget": 4, "erase": 1}
ON_MEMORIES |= {"search": 8, "recent": 4, "get": 4, "export": 3, "context": 3, "stats": 3}
ON_RECORDS = {"put": 5, "rename": 2, "restore": 4, "threads": 2}
ON_MEMORIES |= {"feedback": 5, "graph": 4} | ON_RECORDS
ON_ACCOUNTS = {"create_room": 1, "invite_to_room": 4, "join_room": 7, "list_rooms": 2}
ON_ACCOUNTS |= {"leave_room": 1, "list_members": 1, "remove_member": 2, "list_invites": 1}
ON_ACCOUNTS |= {"revoke_invite": 1, "archive_room": 1}
ON_ACCOUNTS |= {"put_secret": 2, "get_secret": 2, "delete_secret": 1, "list_secrets": 1}


class Moves:
    """Picks from lists in order of creation, so a seed repeats although the ids differ."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.state = State()
        self.words: list[str] = []
        self.records: list[Json] = []  # Every memory that was written, gone or not.
        self.concepts = [self.word() for _ in range(8)]
        self.names = [self.word() for _ in range(3)]
        self.domains = self.random.sample(DOMAINS, 3)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, choices: Sequence[Any], otherwise: Any = None) -> Any:
        return self.random.choice(choices) if choices else otherwise

    def some(self, share: float, **fields: Any) -> Json:
        return {key: value for key, value in fields.items() if self.chance(share)}

    def word(self) -> str:
        self.words.append("zq" + "".join(self.random.choices("bcdfghjkmnpqrtvwxz", k=8)))
        return self.words[-1]

    def unknown_id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def room_id(self, who: Caller) -> str:
        rooms = self.state.rooms
        near = [k for k, room in rooms.items() if who.account in room.members and not room.archived]
        return str(self.pick(near if near and self.chance(0.7) else [*rooms, NO_ROOM]))

    def domain(self, who: Caller) -> str:
        return ROOM + self.room_id(who) if self.chance(0.5) else str(self.pick(self.domains))

    def memory(self, who: Caller, args: Json) -> Json:
        """Mostly one within the call's reach, and otherwise anybody's."""
        try:
            near = list(held(self.state.scope(who, args)).values())
        except RefusedError:
            near = []
        nothing = {"id": self.unknown_id(), "content": self.word()}
        return dict(self.pick(near if near and self.chance(0.7) else self.records, nothing))

    def ids(self, who: Caller, args: Json) -> list[str]:
        return [self.memory(who, args)["id"] for _ in range(self.pick([1, 1, 2, 3]))]

    def text(self, who: Caller, args: Json) -> str:
        if self.chance(0.25):
            return str(self.memory(who, args)["content"].strip() + self.pick(["", "", " "]))
        return f"{self.word()} {self.pick(self.words[-30:])}"

    def keywords(self) -> list[str]:
        return [*self.random.sample(self.concepts, self.pick([1, 2])), self.word()]

    def item(self, who: Caller, where: Json) -> Json:
        time = f"2020-01-{self.random.randint(10, 28)}T{self.random.randint(10, 23)}:00:00Z"
        return (
            {"content": self.text(who, where), "timestamp": time}
            | self.some(0.5, concepts=self.keywords())
            | self.some(0.2, speaker="user", ref=self.pick("ab"), author=self.pick(ACCOUNTS))
            | self.some(0.3, thread=self.pick(self.names), metadata={"size": self.pick([1, 2, 3])})
            | self.some(0.2, supersedes=self.ids(who, where))
        )

    def matching(self, share: float) -> Json:
        return self.some(
            share,
            thread=self.pick(self.names),
            kind=self.pick(["fact", "turn"]),
            speaker="user",
            ref_prefix=self.pick("ab"),
            where={"size": {"$gte": self.pick([1, 3])}},
        )

    def record(self) -> Json:
        """Somebody's memory, with a writer that the store must not believe."""
        history = {m.get("superseded_by") for m in held(list(self.state.domains.values())).values()}
        nothing = {"id": self.unknown_id(), "content": self.word()}
        record = self.pick([r for r in self.records if r["id"] not in history], nothing)
        return {k: v for k, v in record.items() if k != "domain"} | {"writer": "ben"}

    def on_memories(self, who: Caller, op: str) -> Json:
        where = self.some(0.1 if who.pin else 0.6, domain=self.domain(who))
        filters = self.some(0.25, include_superseded=True, exclude_author=self.pick(ACCOUNTS))
        filters |= self.matching(0.08)
        word = self.memory(who, where)["content"].split()[0]
        args: Json = {}
        match op:
            case "get" | "restore":
                return {"id": self.memory(who, {})["id"]}
            case "forget" if self.chance(0.4):
                args = (self.matching(0.3) or {"speaker": "user"}) | self.some(0.3, dry_run=True)
            case "forget":
                return {"ids": self.ids(who, {})}
            case "update":
                concepts = self.pick([[], self.keywords()])
                changes = self.some(0.5, content=self.text(who, {}), concepts=concepts)
                return {"id": self.memory(who, {})["id"]} | (changes or {"author": "ben"})
            case "write":
                args = self.item(who, where)
            case "put":
                args = self.item(who, where) | {"ref": self.pick("ab")}
                args = {k: v for k, v in args.items() if k != "supersedes"}
                args |= self.some(0.2, if_absent=True)
            case "rename":
                args = {"ref": self.pick("ab"), "to": self.pick(["a", "b", "bc"])}
            case "export":
                args = self.matching(0.1)
            case "write_many":
                places = [
                    self.some(0.05 if who.pin else 0.3, domain=self.domain(who)) for _ in range(3)
                ]
                args = {"items": [self.item(who, where | place) | place for place in places]}
            case "import":
                args = {"items": [self.record()]}
            case "search":
                args = {"query": f"{word} {self.pick(self.concepts)}", "limit": 500} | filters
            case "context":
                args = {"query": word}
            case "recent":
                args = {"limit": self.pick([2, 5, 100])} | filters
            case "feedback":
                args = {"ids": self.ids(who, where), "outcome": self.pick([-1, 0.5, 1])}
            case "graph":
                args = {"seeds": self.random.sample(self.concepts, 2), "limit": 500}
        return args | where

    def on_accounts(self, who: Caller, op: str) -> Json:
        room, alias = {"room_id": self.room_id(who)}, {"alias": self.pick(self.names)}
        invitations = self.state.invitations
        code = self.pick([*list(invitations)[-5:], "mnvr_" + "0" * 32])
        invite_id = self.pick([i.invite_id for i in invitations.values() if i.invite_id], "inv_0")
        choices: dict[str, Json] = {
            "create_room": {"name": self.pick(self.names)},
            "invite_to_room": room | self.some(0.4, scope="read", max_uses=3),
            "join_room": {"code": code},
            "remove_member": room | {"account": self.pick(ACCOUNTS)},
            "revoke_invite": {"invite_id": invite_id},
            "put_secret": alias | {"value": self.word(), "context": self.word()},
            "get_secret": alias,
            "delete_secret": alias,
            "list_secrets": {},
            "list_rooms": {},
        }
        return choices.get(op, room)

    def next(self) -> tuple[Caller, str, Json]:
        weights = ON_MEMORIES | ON_ACCOUNTS
        if all(room.archived for room in self.state.rooms.values()):
            weights["create_room"] = 30
        (op,) = self.random.choices(list(weights), list(weights.values()))
        who = Caller(self.pick(ACCOUNTS), None, self.pick(VAULT_KEYS), self.chance(0.3))
        if self.chance(0.6 if op in ON_MEMORIES else 0.05):
            who = Caller(who.account, self.domain(who), VAULT_KEYS[0])
        return who, op, (self.on_memories if op in ON_MEMORIES else self.on_accounts)(who, op)
