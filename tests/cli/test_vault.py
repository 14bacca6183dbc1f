import os
import pty
import signal
import termios

import pytest

PROMPT = b"Value (not shown): "


@pytest.fixture(autouse=True)
def key(mempin):
    mempin.env["MEMPIN_VAULT_KEY"] = "1f" * 32


@pytest.fixture
def terminal():
    keyboard, device = pty.openpty()
    yield keyboard, device
    os.close(keyboard)
    os.close(device)


def prompted(mempin, device):
    process = mempin.start("vault", "put", "stripe", stdin=device)
    assert process.stderr.read(len(PROMPT)) == PROMPT
    return process


def echoes(device):
    return bool(termios.tcgetattr(device)[3] & termios.ECHO)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("sk_1", "sk_1"),
        ("sk_1\n", "sk_1"),
        (" sk_1 \r\n", " sk_1 "),
        ("BEGIN\nsk_1\nEND\n", "BEGIN\nsk_1\nEND\n"),
        ("sk_1 é\x1b[2J\t\\n", "sk_1 é\x1b[2J\t\\n"),
    ],
)
def test_get_prints_the_exact_value(mempin, given, kept):
    assert mempin("vault", "put", "stripe", input=given).out == "Sealed as stripe\n"
    assert mempin("vault", "get", "stripe").out == kept
    assert mempin.json("vault", "get", "stripe") == {"alias": "stripe", "value": kept}
    assert b"sk_1" not in mempin.store.read_bytes()


@pytest.mark.parametrize("given", [b"", b"\n", b"sk_1\xff", b"sk_1\0x", b"sk_1" * 20000], ids=len)
def test_a_bad_value_leaves_the_old_one(mempin, given):
    mempin("vault", "put", "stripe", input="old")
    assert "sk_1" not in mempin("vault", "put", "stripe", input=given, status=1).err
    assert mempin("vault", "get", "stripe").out == "old"


def test_only_put_and_get_need_the_key(mempin):
    mempin("vault", "put", "stripe", "--context=Refunds", "--concept=shop", input="sk_1")
    mempin.env["MEMPIN_VAULT_KEY"] = "2e" * 32
    assert mempin.error("vault", "get", "stripe")["code"] == "wrong_vault_key"
    del mempin.env["MEMPIN_VAULT_KEY"]
    assert "MEMPIN_VAULT_KEY" in mempin.error("vault", "get", "stripe")["message"]
    assert mempin("vault", "list").out == "stripe\n    Refunds\n    #shop\n"
    assert mempin.acted("vault", "delete", "stripe") == {"erased": 1}
    assert "not found" in mempin("vault", "delete", "stripe").out
    assert mempin.json("vault", "list") == {"secrets": []}


def test_a_typed_value_is_not_echoed(mempin, terminal):
    keyboard, device = terminal
    process = prompted(mempin, device)
    os.write(keyboard, b"sk_1\n")
    assert process.wait(120) == 0
    assert echoes(device)
    os.write(device, b"end")
    assert os.read(keyboard, 100) == b"end"
    assert mempin("vault", "get", "stripe").out == "sk_1"


@pytest.mark.parametrize("pasted", [b"BEGIN\nsk_1\n", b"k" * 5000 + b"\n"], ids=len)
def test_a_paste_that_would_be_cut_is_refused(mempin, terminal, pasted):
    keyboard, device = terminal
    process = prompted(mempin, device)
    os.write(keyboard, pasted)
    assert process.wait(120) == 1
    assert b"a file or a pipe" in process.stderr.read()
    assert mempin.json("vault", "list") == {"secrets": []}


def test_a_signal_at_the_prompt_restores_the_echo(mempin, terminal):
    _, device = terminal
    process = prompted(mempin, device)
    assert not echoes(device)
    process.send_signal(signal.SIGTERM)
    assert process.wait(120) == -signal.SIGTERM
    assert echoes(device)


def test_a_value_cannot_drive_a_terminal(mempin, terminal):
    screen, device = terminal
    mempin("vault", "put", "stripe", input="\x1b[2J")
    mempin("vault", "get", "stripe", stdout=device)
    assert os.read(screen, 100).startswith(b"\\u001b[2J")
