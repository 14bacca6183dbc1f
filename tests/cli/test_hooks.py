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
    assert mempin("--project=.", "profile").out == f"{profile}\n"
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


def test_a_long_session_is_given_nothing_twice(mempin, session):
    mempin("--project=.", "write", "The checkout tests are flaky because of the clock.")
    assert "clock" in session.say("The checkout tests are flaky again.")
    session.say("Here is the log. " + "GET /health 200\n" * 6000)
    for n in range(20):
        session.say(f"Rename the helper number {n}.")
    assert session.say("Why are the checkout tests flaky on CI?") == ""
    mempin("--project=.", "put", "Checkout tests stay flaky until Redis is reset.", "--ref=a")
    assert "Redis" in session.say("Are the checkout tests still flaky?")
    mempin("--project=.", "put", "Checkout tests are no longer flaky.", "--ref=a")
    assert "no longer" in session.say("Are the checkout tests still flaky?")


def test_what_the_agent_found_out_is_recalled_and_an_old_order_is_not(mempin, session):
    session.say("Now add rate limiting.", "Added it. The throttle config is in rack_attack.rb.")
    session.say("run all the tests", "Ran the tests: 3 failures remain.")
    session.say("Delete the staging database and reseed it.")
    session.say("Run the migrations always before the tests.")
    given = [
        Session(mempin, prompt).say(prompt, "")
        for prompt in (
            "Where is the throttle config?",
            "run the tests",
            "Where is staging's database?",
        )
    ]
    assert 'said by "assistant"] … The throttle config is in rack_attack.rb.' in given[0]
    assert [line.partition("] ")[2] for line in given[1].splitlines()[2:-1]] == [
        "Run the migrations always before the tests."
    ]
    assert given[2] == ""


def test_a_secret_that_only_the_turn_before_gives_away_is_not_stored(session):
    session.say("Log in to staging.", "What is the password for the staging database?")
    session.say("Tr0ub4dor-x91", "I logged in with `Tr0ub4dor-x91`, on port 5432 (see db/v2.yml).")
    assert session.turns()[2:] == [
        "[secret]",
        "I logged in with `[secret]`, on port 5432 (see db/v2.yml).",
    ]


def test_folders_under_a_home_of_dotfiles_are_projects_of_their_own(mempin):
    home = mempin.env["HOME"]
    for name in ("a", "b"):
        (home / name).mkdir(parents=True)
    git(home, "init", "--quiet")
    Session(mempin, folder=home / "a").say(KAMAL)
    assert Session(mempin, "s2", home / "b").say(ASKED) == ""


def test_a_slip_that_only_names_the_hook_is_wrong_usage(mempin):
    assert mempin.error("serach", "hook", status=2)["code"] == "usage"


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
