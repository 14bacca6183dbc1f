"""What a store holds, and who may reach it, as docs/security.md and docs/rooms.md put it."""

from dataclasses import dataclass, field
from itertools import combinations, product

from abi import Json

ROOM = "xroom:"


class RefusedError(Exception):
    """The call must fail, with one of these codes, and change nothing."""


def require(condition: object, *codes: str) -> None:
    if not condition:
        raise RefusedError(*codes)


@dataclass(frozen=True)
class Caller:
    account: str
    pin: str | None = None
    vault_key: str | None = field(default=None, repr=False)
    all_domains: bool = False
    is_model: bool = False

    def reaches(self, domain: "Domain") -> bool:
        return not (domain.is_private and self.is_model and not (self.pin or self.all_domains))


@dataclass
class Domain:
    name: str
    is_private: bool | None = None  # None until it is written to.
    memories: dict[str, Json] = field(default_factory=dict)  # By id, in order of writing.
    valences: dict[str, float] = field(default_factory=dict)
    rated_together: set[tuple[str, str]] = field(default_factory=set)

    def note_write(self, who: Caller) -> None:
        require(who.reaches(self), "forbidden")
        is_shared = self.name == "general" or self.name.startswith(ROOM)
        is_applications = self.is_private is None and not who.is_model
        self.is_private = not is_shared and bool(self.is_private or who.pin or is_applications)

    def drop_ratings(self, key: str) -> None:
        self.valences.pop(key, None)
        self.rated_together = {pair for pair in self.rated_together if key not in pair}

    def edges(self) -> set[frozenset[str]]:
        concepts = {key: memory.get("concepts", []) for key, memory in self.memories.items()}
        pairs = [pair for held in concepts.values() for pair in combinations(held, 2)]
        for one, other in self.rated_together:
            pairs += product(concepts[one], concepts[other])
        return {frozenset(pair) for pair in pairs if pair[0] != pair[1]}

    def live_fact(self, content: str) -> Json | None:
        for memory in self.memories.values():
            is_live_fact = not memory.keys() & {"ref", "speaker", "superseded_by"}
            if is_live_fact and memory["content"].strip() == content.strip():
                return memory
        return None


@dataclass
class Room:
    name: str
    owner: str
    members: dict[str, str]  # Account to scope.
    ever_joined: set[str]
    archived: bool = False


@dataclass
class Invitation:
    invite_id: str
    room_id: str
    scope: str
    max_uses: int
    uses: int = 0
    revoked: bool = False
    barred: set[str] = field(default_factory=set)


@dataclass
class State:
    domains: dict[tuple[str | None, str], Domain] = field(default_factory=dict)  # By owner, name.
    rooms: dict[str, Room] = field(default_factory=dict)
    invitations: dict[str, Invitation] = field(default_factory=dict)  # By code.
    secrets: dict[tuple[str, str], Json] = field(default_factory=dict)  # By account, alias.
    stand_ins: dict[tuple[str | None, str, str], str] = field(default_factory=dict)

    def room(self, who: Caller, room_id: str, need: str) -> Room:
        require(room_id in self.rooms, "not_found")
        room = self.rooms[room_id]
        scope = room.members.get(who.account)
        allowed = {
            "read": scope and not room.archived,
            "write": scope == "read_write" and not room.archived,
            "leave": scope and who.account != room.owner,
            "own": who.account == room.owner,
        }
        require(allowed[need], "forbidden")
        return room

    def domain(self, who: Caller, name: str, need: str) -> Domain:
        if name.startswith(ROOM):
            self.room(who, name.removeprefix(ROOM), need)
        return self.domains.setdefault((owner_of(who, name), name), Domain(name))

    def named(self, who: Caller, args: Json, need: str) -> Domain:
        require(name := who.pin or args.get("domain", ""), "invalid_domain")
        return self.domain(who, name, need)

    def scope(self, who: Caller, args: Json, need: str = "read") -> list[Domain]:
        if name := who.pin or args.get("domain"):
            return list(filter(who.reaches, [self.domain(who, name, need)]))
        return list(filter(who.reaches, self.own_domains(who)))

    def holder(self, who: Caller, args: Json, key: str, need: str = "read") -> Domain | None:
        holders = [domain for domain in self.scope(who, args, need) if key in domain.memories]
        require(len(holders) < 2, "conflict")
        return holders[0] if holders else None

    def own_domains(self, who: Caller) -> list[Domain]:
        return [domain for (owner, _), domain in self.domains.items() if owner == who.account]

    def may_change(self, who: Caller, memory: Json) -> bool:
        if not memory["domain"].startswith(ROOM):
            return True
        room = self.room(who, memory["domain"].removeprefix(ROOM), "write")
        return who.account in (room.owner, memory["writer"])


def owner_of(who: Caller, domain: str) -> str | None:
    return None if domain.startswith(ROOM) else who.account
