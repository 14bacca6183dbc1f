import pytest

ANA, BEN = ("--account=ana", "rooms"), ("--account=ben", "rooms")


@pytest.fixture
def room(mempin):
    """The address of Ana's room, which Ben has joined."""
    address = mempin(*ANA, "create", "Launch", "--description=Plans").out.split()[-1]
    code = mempin(*ANA, "invite", address).out.splitlines()[0].split()[-1]
    joined = mempin(*BEN, "join", "-", input=code + "\n").out
    assert joined == f"Joined {address} with the scope read_write\n"
    return address


def test_a_memory_shows_its_writer(mempin, room):
    mempin("--account=ben", "--domain", room, "write", "Ships in May.", "--author=ana")
    recent = ("--account=ana", "--domain", room, "recent")
    assert mempin(*recent).out.splitlines()[0].endswith(f"{room}  written by ben")
    assert mempin.contents(*recent, "--exclude-author=ben") == []


def test_the_lists(mempin, room):
    assert mempin(*BEN, "list").out == f"{room}  member  read_write\n    Launch\n    Plans\n"
    room_id = mempin.json(*BEN, "list")["rooms"][0]["room_id"]
    members = "owner  read_write  ana\nmember  read_write  ben\n"
    assert mempin(*ANA, "members", room).out == mempin(*ANA, "members", room_id).out == members
    assert mempin.error(*BEN, "members", room)["code"] == "forbidden"


def test_an_invitation_is_revoked(mempin, room):
    options = ["--scope=read", "--max-uses=3", "--expires-in-days=1"]
    invitation = mempin.json(*ANA, "invite", room, *options)
    assert mempin.acted(*ANA, "revoke", invitation["invite_id"]) == {}
    first, second = mempin(*ANA, "invites", room).out.splitlines()
    assert "  read_write  1 of 1 used  until " in first
    assert second == f"{invitation['invite_id']}  read  0 of 3 used  revoked"
    assert mempin.error("rooms", "join", invitation["code"])["code"] == "conflict"


@pytest.mark.parametrize(
    ("who", "command", "rest"),
    [(BEN, "leave", []), (ANA, "remove", ["ben"]), (ANA, "archive", ["--yes"])],
)
def test_a_member_loses_the_room(mempin, room, who, command, rest):
    assert mempin(*who, command, room, *rest).out == f"Done.\nStore: {mempin.store}\n"
    assert mempin(*BEN, "list").out == "No rooms.\n"
    assert mempin.error("--account=ben", "--domain", room, "recent")["code"] == "forbidden"
    assert ("archived" in mempin(*ANA, "list").out) == (command == "archive")


def test_no_name_can_drive_the_terminal(mempin):
    name = "x\x1b[2J\u202ey"
    rooms = (f"--account={name}", "rooms")
    room = mempin.json(*rooms, "create", name, f"--description={name}")["address"]
    mempin(rooms[0], "--domain", room, "write", "hello")
    for args in (*rooms, "list"), (*rooms, "members", room), (rooms[0], "--domain", room, "recent"):
        text = mempin(*args).out
        assert "x\\u001b[2J\\u202ey" in text
        assert "\x1b" not in text
