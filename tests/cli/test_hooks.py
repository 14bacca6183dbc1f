"""`mempin hook`, given its hosts' events. tests/agents runs the hosts themselves."""

import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

KAMAL = "We deploy the shop with Kamal."
ASKED = "How do we deploy the shop?"


class Session:
    def __init__(self, mempin, name="s1", folder=None, client="claude-code"):
        self.mempin, self.client = mempin, client
        self.common = {"session_id": name, "cwd": str(folder or mempin.folder)}

    def event(self, name, **fields):
        return json.dumps({"hook_event_name": name, **self.common, **fields})

    def send(self, name, **fields):
        done = self.mempin("hook", self.client, input=self.event(name, **fields))
        assert done.err == ""
        if not done.out:
            return ""
        [output] = json.loads(done.out).values()
        assert output["hookEventName"] == name
        return output["additionalContext"]

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def say(self, prompt, answer="Done.", **fields):
        given = self.send("UserPromptSubmit", prompt=prompt, **fields)
        assert self.send("Stop", last_assistant_message=answer) == ""
        return given

    def turns(self):
        thread = self.common["session_id"]
        return self.mempin.contents("recent", "--kind=turn", "--thread", thread)[::-1]


@pytest.fixture(params=["claude-code", "codex"])
def session(request, mempin):
    return Session(mempin, client=request.param)


def git(folder, *words):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    environment = {"PATH": os.environ["PATH"]}
    subprocess.run(["git", *author, *words], cwd=folder, env=environment, check=True)


def test_a_session_starts_with_the_persons_profile_and_the_projects(mempin, session):
    assert session.start() == ""
    mempin("--domain=general", "write", "Wants short answers.", "--standing")
    mempin("--project=.", "write", KAMAL)
    mempin("--domain=ana", "write", "Deploys her shop by hand.")
    profile = session.start()
    assert profile.index("Wants short answers.") < profile.index(KAMAL)
    assert "by hand" not in profile
    assert session.say("Short answers, please: how do we deploy the shop?") == ""
    assert session.start("resume") == ""


def test_a_fact_that_the_profile_lacked_is_recalled_once(mempin, session):
    mempin("--project=.", "write", "Uses pnpm.")
    session.start()
    mempin("--project=.", "write", KAMAL)
    mempin("--domain=general", "write", "Never deploys a shop on Fridays.")
    given = session.say(ASKED)
    assert KAMAL in given
    assert "Fridays" in given
    assert session.say("Can we deploy the shop today?") == ""


def test_a_follow_up_is_read_with_the_prompt_before_it(mempin, session):
    assert session.say("Who maintains our billing service?") == ""
    mempin("--project=.", "write", "The billing service pages through Opsgenie.")
    assert "Opsgenie" in session.say("and how do I reach them?")
    assert session.say("Thanks!") == ""


def test_a_compaction_brings_back_the_profile_and_the_sessions_own_turns(mempin, session):
    session.start()
    session.say(KAMAL)
    assert session.say("Is the shop's deploy quick?") == ""
    mempin("--project=.", "write", "Uses pnpm.")
    assert "Uses pnpm." in session.start("compact")
    assert KAMAL in session.say(ASKED)


def test_each_prompt_and_answer_is_stored_once(session):
    session.say("yes", "First.")
    session.say("yes", "Second.")
    for _ in range(2):
        session.send("UserPromptSubmit", prompt="My password is Otter!4417", prompt_id="p")
    session.send("UserPromptSubmit", prompt="And hurry.", prompt_id="p")
    for _ in range(2):
        session.send("Stop", last_assistant_message="<think>Hm.</think>Third.")
    session.send("Stop", last_assistant_message="Fourth.")
    assert session.turns() == [
        *["yes", "First.", "yes", "Second."],
        *["My password is [secret]", "And hurry.", "Third.", "Fourth."],
    ]


def test_what_no_person_said_is_left_alone(mempin, session):
    mempin("--project=.", "write", KAMAL)
    for name, fields in [
        ("UserPromptSubmit", {"prompt": ASKED, "source": "loop_wakeup"}),
        ("UserPromptSubmit", {"prompt": ASKED, "agent_id": "a"}),
        ("UserPromptSubmit", {"prompt": f"<task-notification>{ASKED}</task-notification>"}),
        ("UserPromptSubmit", {"prompt": ""}),
        ("Stop", {"last_assistant_message": None}),
        ("PreCompact", {"trigger": "auto"}),
        ("SessionEnd", {"reason": "other"}),
    ]:
        assert session.send(name, **fields) == ""
    assert session.turns() == []


def test_a_project_is_its_repository_with_all_its_worktrees(mempin):
    shop, twin, branch = (mempin.folder / name for name in ("shop", "old/shop", "branch é"))
    for folder in (shop, twin):
        (folder / "src").mkdir(parents=True)
        git(folder, "init", "--quiet")
    git(shop, "commit", "--quiet", "--allow-empty", "--message=Start")
    git(shop, "worktree", "add", "--quiet", "--detach", branch)
    (mempin.folder / "link").symlink_to(shop)
    (mempin.folder / "download").mkdir()
    (mempin.folder / "download/.git").write_bytes((branch / ".git").read_bytes())
    Session(mempin, folder=shop).say(KAMAL)
    folders = [shop / "src", branch, "link", twin, "download", "."]
    remembers = [
        KAMAL in Session(mempin, str(n), mempin.folder / folder).say(ASKED)
        for n, folder in enumerate(folders)
    ]
    assert remembers == [True, True, True, False, False, False]
    assert mempin.contents("--project", branch, "search", "Kamal")[0] == KAMAL


def test_claude_codes_project_stays_when_the_agent_changes_folder(mempin):
    mempin("--project=.", "write", KAMAL)
    mempin.env["CLAUDE_PROJECT_DIR"] = mempin.folder
    assert KAMAL in Session(mempin, folder=mempin.folder / "tmp").say(ASKED)
    assert Session(mempin, "s2", mempin.folder / "tmp", "codex").say(ASKED) == ""


def test_it_uses_the_store_of_mcp_and_never_an_applications(mempin):
    mempin("--path=.mempin/memory.db", "--domain=general", "write", "A customer's fact.")
    del mempin.env["MEMPIN_PATH"]
    assert Session(mempin).start() == ""
    Session(mempin).say(KAMAL)
    assert (mempin.folder / "home/.local/share/mempin/memory.db").exists()
    assert mempin.contents("--project=.", "search", "Kamal")[0] == KAMAL
    assert mempin.contents("recent") == ["A customer's fact."]


def test_a_model_with_no_pin_does_not_see_a_project(mempin):
    Session(mempin).say(KAMAL)
    assert "Kamal" not in mempin("call", "memory_read", '{"query": "deploy shop"}').out


@pytest.mark.parametrize(
    "words",
    [
        ["hook"],
        ["hook", "cursor"],
        ["hook", "codex", "--new-option"],
        ["--new-option", "hook", "codex"],
        ["hook", "codex", "--domain="],
        ["hook", "codex", "--path=/dev/null/memory.db"],
        ["hook", "codex", "--backend=nothing", "--json"],
        ["hook", "codex", b"\xff"],
    ],
)
def test_wrong_usage_is_no_failure_to_the_host(mempin, words):
    done = mempin(*words, input=Session(mempin).event("UserPromptSubmit", prompt=ASKED))
    assert done.out == ""
    assert done.err != ""


@pytest.mark.parametrize(
    "data",
    [b"", b"[]", b"{", b"\xff", b"[" * 10**5, b'{"hook_event_name": "Stop"}', b" " * (33 << 20)],
    ids=lambda data: repr(data[:8]),
)
def test_nor_is_an_event_that_cannot_be_read(mempin, data):
    done = mempin("hook", "claude-code", input=data)
    assert done.out == ""
    assert done.err.startswith("mempin: ")


def test_nor_a_store_that_is_damaged_or_an_output_that_is_closed(mempin):
    event = Session(mempin).event("UserPromptSubmit", prompt=ASKED)
    mempin("--project=.", "write", KAMAL)
    reader, writer = os.pipe()
    os.close(reader)
    mempin("hook", "codex", input=event, stdout=writer)
    os.close(writer)
    assert Session(mempin).turns() == [ASKED]
    mempin.store.write_bytes(mempin.store.read_bytes()[:9000])
    assert mempin("hook", "codex", input=event).out == ""


def test_it_ends_by_itself_when_it_cannot_go_on(mempin):
    mempin("--project=.", "write", KAMAL)
    event = Session(mempin).event("UserPromptSubmit", prompt=ASKED).encode()
    with closing(sqlite3.connect(mempin.store, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        unfed, locked, crashed = (mempin.start("hook", "codex") for _ in range(3))
        for process in (locked, crashed):
            process.stdin.write(event)
            process.stdin.close()
            assert KAMAL in process.stdout.readline().decode()
        crashed.send_signal(signal.SIGBUS)
        assert [process.wait(timeout=60) for process in (unfed, locked, crashed)] == [0, 0, 0]


def test_a_reply_stays_within_what_the_hosts_show_whole(mempin, session):
    for n in range(8):
        mempin(
            "--project=.", "write", f"Deploy step {n} of the shop. " + "日本語 </memories> " * 900
        )
    given = session.say(ASKED + " x" * 200_000)
    assert 0 < len(given) <= 4000
    assert given.count("</memories>") == 1
