from conftest import PROGRAM, ROOT

PLUGIN = ROOT / "bindings/claude-code"
TOLD = "We deploy this shop with Kamal. The staging password is Otter!4417"
ASKED = "How do we deploy the shop?"


def turns(agent):
    items = agent.mempin("--project=.", "recent", "--kind=turn")["items"]
    return [(item["speaker"], item["content"]) for item in reversed(items)]


def test_one_session_is_remembered_in_the_next_and_in_that_project_alone(agent, tmp_path):
    agent.mempin("setup", agent.name)
    agent.mempin("--domain=general", "write", "Wants short answers.", "--standing")
    [first] = agent.ask(TOLD, "Noted: Kamal.")
    assert first.count("Wants short answers.") == 1
    assert turns(agent) == [
        ("user", "We deploy this shop with Kamal. The staging password is [secret]"),
        ("assistant", "Noted: Kamal."),
    ]

    (agent.project / "src").mkdir()
    [second] = agent.ask(ASKED, cwd=agent.project / "src")
    assert second.count("We deploy this shop with Kamal.") == 1
    assert "Otter" not in second

    [resumed] = agent.ask(
        "Does the shop deploy run tests?", resumes=True, cwd=agent.project / "src"
    )
    assert ASKED in resumed
    assert resumed.count("We deploy this shop with Kamal.") == 1
    assert resumed.count("Wants short answers.") == 1

    agent.run("git", "init", "--quiet", tmp_path / "blog")
    [elsewhere] = agent.ask(ASKED, cwd=tmp_path / "blog")
    assert "Kamal" not in elsewhere
    assert "Wants short answers." in elsewhere
    assert agent.processes() == []


def test_the_models_tools_have_the_same_scope_and_one_forgets(agent):
    agent.mempin("setup", agent.name)
    old = agent.mempin("--project=.", "write", "The shop runs on Rails 6.")["id"]

    def call(name, **arguments):
        return {"id": f"call_{name}", "name": agent.tool_prefix + name, "input": arguments}

    # In place of the user, who is asked before a tool deletes.
    approval = ["-c", 'mcp_servers.mempin.default_tools_approval_mode="approve"']
    requests = agent.ask(
        "Hello",
        call("memory_write", content="The shop runs on Rails 8."),
        call("memory_forget", memory_ids=[old]),
        options=approval if agent.name == "codex" else [],
    )
    facts = agent.mempin("--project=.", "recent", "--kind=fact")["items"]
    assert [fact["content"] for fact in facts] == ["The shop runs on Rails 8."], requests[-1][
        -3000:
    ]


def test_a_broken_store_costs_the_user_nothing(agent):
    agent.mempin("setup", agent.name)
    store = agent.home / ".local/share/mempin/memory.db"
    store.parent.mkdir(parents=True, exist_ok=True)
    store.write_text("No database. " * 1000)
    [request] = agent.ask(ASKED)
    assert ASKED in request
    assert "<memories>" not in request


def test_after_remove_nothing_is_given_or_stored(agent):
    agent.mempin("setup", agent.name)
    agent.mempin("--project=.", "write", "We deploy the shop with Kamal.")
    agent.mempin("setup", agent.name, "--remove")
    [request] = agent.ask(ASKED)
    assert "Kamal" not in request
    assert "memory_write" not in request
    assert turns(agent) == []


def test_after_a_compaction_the_profile_and_the_sessions_own_turns_come_back(claude):
    claude.mempin("setup", "claude-code")
    claude.ask(TOLD)
    claude.mempin("--project=.", "write", "Uses pnpm.")
    claude.ask("/compact", "<summary>They talked.</summary>", resumes=True)
    [request] = claude.ask(ASKED, resumes=True)
    assert "They talked." in request
    assert request.count("Uses pnpm.") == 1
    assert "We deploy this shop with Kamal. The staging password is [secret]" in request


def test_the_plugin_does_what_setup_does(claude, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/mempin").symlink_to(PROGRAM)
    claude.env["PATH"] += f":{tmp_path}/bin"
    claude.run(claude.program, "plugin", "marketplace", "add", PLUGIN)
    claude.run(claude.program, "plugin", "install", "mempin@mempin")
    claude.ask(TOLD)
    [request] = claude.ask(ASKED)
    assert "We deploy this shop with Kamal." in request
    assert "mempin__memory_forget" in request
