"""`mempin mcp` as a process: its lines, its pipes and how it ends."""

import json
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from serving import PROGRAM
from speaking import Stdio, answer, call, encoded, initialize, request, stateless, text_of

PING = request("ping")


def piped(site, data, *args):
    done = subprocess.run(
        [PROGRAM, "mcp", *args],
        input=data,
        env=site.env,
        capture_output=True,
        check=True,
        timeout=120,
    )
    assert done.stderr == b""
    return [json.loads(line) for line in done.stdout.split(b"\n")[:-1]]


def test_listing_opens_no_store_and_loads_no_http_server(site):
    talk = Stdio(site)
    assert talk.ask(request("tools/list"))["result"]["tools"]
    loaded = Path(f"/proc/{talk.process.pid}/maps").read_text()
    assert "libmempin" in loaded
    assert "microhttpd" not in loaded
    talk.stop()
    assert not site.store.exists()


def test_lines_may_end_in_any_way_and_calls_outlast_the_input(site):
    writes = [encoded(call("memory_write", i, content=f"Note {i}.")) for i in range(3)]
    replies = piped(site, b"\n \r\n" + writes[0] + b"\r\n" + writes[1] + b"\n\n" + writes[2])
    assert [reply["result"]["structuredContent"]["stored"] for reply in replies] == [True] * 3


def test_a_line_over_the_limit_is_refused_and_the_next_is_read(site):
    line = encoded(PING)
    at_limit, over, after = piped(
        site, b"\n".join([line.ljust(2**25), line.ljust(2**25 + 1), line])
    )
    assert "32 MiB" in over["error"]["message"]
    assert at_limit["result"] == after["result"] == {}


def test_a_client_may_send_everything_before_it_reads(site):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([PROGRAM, "mcp"], env=site.env, **pipes) as process:
        for i in range(3000):
            process.stdin.write(encoded(call("memory_read", i, query="tea")) + b"\n")
        process.stdin.close()
        replies = [json.loads(line) for line in process.stdout]
    assert sorted(reply["id"] for reply in replies) == list(range(3000))
    assert not any(reply["result"].get("isError") for reply in replies)


def test_it_ends_quietly_when_its_reader_has_gone(site):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([PROGRAM, "mcp"], env=site.env, bufsize=0, **pipes) as process:
        process.stdout.close()
        process.stdin.write(encoded(PING) + b"\n")
        assert (process.wait(60), process.stderr.read()) == (0, b"")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_finishes_the_calls_in_flight(site, number):
    site.run("write", "Makes the store.")
    talk = Stdio(site)
    with closing(sqlite3.connect(site.store, isolation_level=None)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        talk.send(call("memory_write", 2, content="Uses Neovim."))
        talk.ask(PING)
        talk.process.send_signal(number)
    assert talk.hear()["result"]["structuredContent"]["stored"]
    assert talk.process.wait(60) == 0
    assert talk.stop() == []


def test_the_operator_is_told_which_file_failed(site):
    site.store.write_bytes(b"This is not a database. " * 200)
    [reply] = piped(site, encoded(call("memory_stats")))
    assert str(site.store) in text_of(reply)


def test_under_a_pin_the_question_names_the_pin(site):
    room = site.run("rooms", "create", "Team")["address"]
    talk = Stdio(site, "--domain", room)
    talk.ask(initialize())
    question = talk.ask(call("memory_write", content="Ship it.", domain="private"))
    assert question["params"]["message"].splitlines()[1:] == [
        f'domain: "{room}"',
        'content: "Ship it."',
    ]
    talk.ask(answer(question, "decline"))
    talk.stop()


def test_one_process_does_not_take_anothers_approval(site):
    write = call("memory_create_room", name="Team")
    [asked] = piped(site, encoded(stateless(write)), "--tools=memory_create_room")
    repeat = stateless(
        write,
        requestState=asked["result"]["requestState"],
        inputResponses={"approval": {"action": "accept"}},
    )
    [again] = piped(site, encoded(repeat), "--tools=memory_create_room")
    assert again["result"]["resultType"] == "input_required"


def test_the_prompt_names_only_the_tools_on_offer(site):
    flags = ["--toolset=supermemory", "--domain=ana", "--tools=searchSupermemory"]
    [reply] = piped(site, encoded(request("prompts/get", name="Supermemory Prompt")), *flags)
    text = reply["result"]["messages"][0]["content"]["text"]
    assert "searchSupermemory" in text
    assert "addToSupermemory" not in text
