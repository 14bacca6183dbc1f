"""The reference for rooms and the vault, from docs/rooms.md and docs/vault.md."""

from abi import Json
from state import ROOM, Caller, Invitation, Room, State, require


def role(room: Room, account: str) -> Json:
    return {"role": "owner" if account == room.owner else "member", "scope": room.members[account]}


def create_room(state: State, who: Caller, args: Json, got: Json) -> Json:
    taken = [room.name for room in state.rooms.values() if room.owner == who.account]
    require(args["name"] not in taken, "conflict")
    key = got.get("room_id", "unborn")
    assert key not in state.rooms
    state.rooms[key] = Room(args["name"], who.account, {who.account: "read_write"}, {who.account})
    return {"address": ROOM + key, "name": args["name"]}


def invite_to_room(state: State, who: Caller, args: Json, got: Json) -> Json:
    require(not state.room(who, args["room_id"], "own").archived, "forbidden")
    code, scope = got.get("code", "unborn"), args.get("scope", "read_write")
    assert code not in state.invitations
    state.invitations[code] = Invitation(
        got.get("invite_id", ""), args["room_id"], scope, args.get("max_uses", 1)
    )
    return {"scope": scope, "room_address": ROOM + args["room_id"]}


def join_room(state: State, who: Caller, args: Json, _got: Json) -> Json:
    require(args["code"] in state.invitations, "not_found")
    invitation = state.invitations[args["code"]]
    room = state.rooms[invitation.room_id]
    require(not room.archived, "forbidden")
    is_member = who.account in room.members
    if not is_member:
        require(invitation.uses < invitation.max_uses, "conflict")
        require(not invitation.revoked and who.account not in invitation.barred, "conflict")
        invitation.uses += 1
        room.members[who.account] = invitation.scope
        room.ever_joined.add(who.account)
    scope = room.members[who.account]
    return {"room_id": invitation.room_id, "scope": scope, "already_member": is_member}


def list_rooms(state: State, who: Caller, _args: Json, _got: Json) -> Json:
    rooms = {
        key: role(room, who.account) | {"name": room.name, "archived": room.archived}
        for key, room in state.rooms.items()
        if who.account == room.owner or (who.account in room.members and not room.archived)
    }
    return {"rooms": rooms}


def leave_room(state: State, who: Caller, args: Json, _got: Json) -> Json:
    del state.room(who, args["room_id"], "leave").members[who.account]
    return {}


def archive_room(state: State, who: Caller, args: Json, _got: Json) -> Json:
    state.room(who, args["room_id"], "own").archived = True
    return {}


def list_members(state: State, who: Caller, args: Json, _got: Json) -> Json:
    room = state.room(who, args["room_id"], "own")
    return {"members": {account: role(room, account) for account in room.members}}


def remove_member(state: State, who: Caller, args: Json, _got: Json) -> Json:
    room = state.room(who, args["room_id"], "own")
    require(args["account"] != room.owner, "forbidden")
    require(args["account"] in room.ever_joined, "not_found")
    room.members.pop(args["account"], None)
    for invitation in state.invitations.values():
        if invitation.room_id == args["room_id"]:
            invitation.barred.add(args["account"])
    return {}


def list_invites(state: State, who: Caller, args: Json, _got: Json) -> Json:
    state.room(who, args["room_id"], "own")
    keys = ("invite_id", "scope", "max_uses", "uses", "revoked")
    invitations = [i for i in state.invitations.values() if i.room_id == args["room_id"]]
    return {"invites": [{key: getattr(i, key) for key in keys} for i in invitations]}


def revoke_invite(state: State, who: Caller, args: Json, _got: Json) -> Json:
    found = [i for i in state.invitations.values() if i.invite_id == args["invite_id"]]
    require(found and state.rooms[found[0].room_id].owner == who.account, "not_found")
    found[0].revoked = True
    return {}


def put_secret(state: State, who: Caller, args: Json, _got: Json) -> Json:
    require(who.vault_key, "missing_key")
    state.secrets[who.account, args["alias"]] = args | {"key": who.vault_key}
    return {"alias": args["alias"]}


def get_secret(state: State, who: Caller, args: Json, _got: Json) -> Json:
    require(who.vault_key, "missing_key")
    secret = state.secrets.get((who.account, args["alias"]), {})
    require(secret, "not_found")
    require(secret["key"] == who.vault_key, "wrong_vault_key")
    return {"value": secret["value"]}


def delete_secret(state: State, who: Caller, args: Json, _got: Json) -> Json:
    return {"erased": int(state.secrets.pop((who.account, args["alias"]), None) is not None)}


def list_secrets(state: State, who: Caller, _args: Json, _got: Json) -> Json:
    secrets = {
        alias: {"context": secret["context"], "value": None}
        for (account, alias), secret in state.secrets.items()
        if account == who.account
    }
    return {"secrets": secrets}
