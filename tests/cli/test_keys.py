import os
import pty
import re

import pytest


def labels(mempin, *args):
    return [key["label"] for key in mempin.json(*args, "keys", "list")["keys"]]


@pytest.fixture
def hosted(service):
    return lambda backend: ("--backend", backend, "--base-url", service.url)


def test_a_pipe_gets_the_key_alone_and_nothing_shows_it_again(mempin):
    done = mempin("keys", "create")
    assert re.fullmatch(r"mpk_[0-9a-f]{48}\n", done.out)
    assert done.err == ""
    key = done.out.strip()
    assert key not in mempin("keys", "list").out + mempin("--json", "keys", "list").out
    assert key not in mempin("keys", "revoke", key, status=1).err
    assert key.encode() not in mempin.store.read_bytes()


def test_a_terminal_is_told_how_to_revoke_the_key(mempin):
    screen, device = pty.openpty()
    mempin("keys", "create", stdout=device)
    [key] = mempin.json("keys", "list")["keys"]
    shown = b""
    while shown.count(b"\n") < 2:
        shown += os.read(screen, 1000)
    os.close(screen)
    os.close(device)
    assert f"mempin keys revoke {key['id']}" in shown.decode()


def test_a_key_is_listed_and_revoked(mempin):
    assert mempin("keys", "list").out == "No keys.\n"
    details = ("--label", "a\x1b[2J\n    domain: b", "--max-memories", "5")
    created = mempin.json("--account", "ana", "--domain", "home", "keys", "create", *details)
    assert (created["account"], created["domain"]) == ("ana", "home")
    assert mempin("keys", "revoke", created["id"]).out == "Revoked.\n"
    heading, account, domain, label = mempin("keys", "list").out.splitlines()
    assert re.fullmatch(rf"{created['id']}  [\d-]{{10}}  at most 5 memories  revoked", heading)
    assert (account, domain) == ("    account: ana", "    domain: home")
    assert label.startswith(r"    label: a\u001b[2J")


def test_an_account_or_a_domain_narrows_list_and_revoke(mempin):
    ana = mempin.json("--account", "ana", "--domain", "home", "keys", "create", "--label", "ana")
    mempin("--domain", "home", "keys", "create", "--label", "home")
    mempin("keys", "create", "--label", "whole")
    assert labels(mempin) == ["ana", "home", "whole"]
    assert labels(mempin, "--account", "ana") == ["ana"]
    assert labels(mempin, "--domain", "home") == ["home"]
    for narrowed in (("--account", "ben"), ("--domain", "home")):
        assert mempin.error(*narrowed, "keys", "revoke", ana["id"])["code"] == "not_found"


@pytest.mark.parametrize(
    ("args", "status"),
    [
        (("--domain", ""), 2),
        (("--account", ""), 2),
        (("--backend", "mnemoverze"), 2),
        (("--max-memories", "0"), 1),
        (("--label", "x" * 201), 1),
        (("ana",), 2),
    ],
)
def test_bad_input_makes_no_key(mempin, args, status):
    mempin.error("keys", "create", *args, status=status)
    assert labels(mempin) == []


@pytest.mark.parametrize("command", ["keys list", "keys revoke a", "serve --port=0"])
def test_a_mistyped_backend_is_not_taken_for_a_service(mempin, command):
    error = mempin.error("--backend=postgress", *command.split(), status=2)
    assert "`backend` must be one of" in error["message"]


@pytest.mark.parametrize("backend", ["mnemoverse", "past", "supermemory"])
def test_a_hosted_backend_needs_a_domain_of_the_accounts_own(mempin, hosted, service, backend):
    create = (*hosted(backend), "keys", "create", "--label", "first")
    assert "must be confined" in mempin.error(*create)["message"]
    mempin(*create, "--account", "ana", "--domain", "home")
    taken = mempin.error(*create, "--account", "ben", "--domain", "home")
    assert "one account" in taken["message"]
    assert labels(mempin) == labels(mempin, *hosted(backend)) == ["first"]
    assert service.requests == []


def test_a_cap_is_refused_where_the_key_could_never_work(mempin, hosted, service):
    create = ("--domain", "home", "keys", "create", "--max-memories", "5")
    for backend in ("mnemoverse", "past"):
        assert "cannot count" in mempin.error(*hosted(backend), *create, status=2)["message"]
    mempin(*hosted("supermemory"), *create)
    assert [key["max_memories"] for key in mempin.json("keys", "list")["keys"]] == [5]
    assert service.requests == []


def test_a_hosted_backends_keys_are_in_the_default_store(mempin, hosted):
    del mempin.env["MEMPIN_PATH"]
    mempin(*hosted("past"), "--domain", "home", "keys", "create", "--label", "home")
    assert (mempin.env["HOME"] / ".local/share/mempin/memory.db").exists()
    assert labels(mempin) == ["home"]
