"""`mempin setup`, on settings as people have them. In tests/agents two clients read them."""

import json
import random
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import tomllib

FILES = {
    "claude-code": [".claude.json", ".claude/settings.json"],
    "codex": [".codex/config.toml", ".codex/hooks.json"],
    "cursor": [".cursor/mcp.json"],
    "claude-desktop": [".config/Claude/claude_desktop_config.json"],
    "vscode": [".config/Code/User/mcp.json"],
}
LISTS = {"codex": "mcp_servers", "vscode": "servers"}

COMMENTED = """\
// Mine.
{
\t"inputs": [], /* "servers": {} */
\t"servers": {
\t\t// The tracker.
\t\t"jira": {"url": "https://example.com//a", "note": "\\"}, // no"}, // Keep.
\t},
}
"""
TOML = """\
# Mine.
model = "o" # [mcp_servers.mempin]
notes = '''
[mcp_servers.mempin]
command = "no"
'''
grid = [
  ["a]"], # ]
  ["b"],
]

[mcp_servers.mempin2]
command = "other"
"""


def put(mempin, name, text):
    path = mempin.folder / "home" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def read(path):
    text = path.read_text("utf-8-sig")
    if path.suffix == ".toml":
        return tomllib.loads(text)
    strings = r'("(?:\\.|[^"\\])*")|'
    for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[]}])"):
        text = re.sub(strings + extra, lambda found: found[1] or "", text, flags=re.DOTALL)
    return json.loads(text)


def server_of(mempin, client):
    settings = read(mempin.folder / "home" / FILES[client][0])
    return settings[LISTS.get(client, "mcpServers")]["mempin"]


def changes(mempin, *words):
    return [change for file in mempin.json("setup", *words)["files"] for change in file["changes"]]


@pytest.mark.parametrize("client", FILES)
def test_the_server_that_it_writes_runs_and_can_forget(mempin, client):
    assert changes(mempin, client, "--dry-run")
    assert not (mempin.folder / "home").exists()
    shown = mempin("setup", client).out
    assert all(f"/home/{name}\n  + " in shown for name in FILES[client])
    assert changes(mempin, client) == []

    server = server_of(mempin, client)
    words = [word.replace("${workspaceFolder}", str(mempin.folder)) for word in server["args"]]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t"}}
    write = {"name": "memory_write", "arguments": {"content": "Uses pnpm."}}
    calls = [("initialize", hello), ("tools/list", {}), ("tools/call", write)]
    lines = [{"jsonrpc": "2.0", "id": name, "method": name, "params": each} for name, each in calls]
    answers = subprocess.check_output(
        [server["command"], *words],
        input="".join(f"{json.dumps(line)}\n" for line in lines).encode(),
        cwd=mempin.folder,
        env={},
    )
    assert b'"name":"memory_forget"' in answers
    scope = "--domain=general" if client == "claude-desktop" else "--project=."
    assert mempin.contents(scope, "recent") == ["Uses pnpm."]


@pytest.mark.parametrize(
    ("client", "text"),
    [
        ("vscode", COMMENTED),
        ("vscode", "\ufeff" + COMMENTED.replace("\n", "\r\n")),
        ("vscode", '{\n  "servers": {\n    // None yet.\n  }\n}'),
        ("vscode", '{\n  "servers": {\n    "a": {} // Last.\n  }\n}'),
        ("cursor", '{"mcpServers":{"a":{"command":"é"}},"n":1.10,"big":12345678901234567890}'),
        ("cursor", "{}"),
        ("codex", TOML),
        ("codex", TOML.replace("\n", "\r\n")),
    ],
)
def test_all_else_stays_to_the_byte(mempin, client, text):
    path = put(mempin, FILES[client][0], text)
    before = read(path)
    mempin("setup", client)
    after, written = read(path), path.read_bytes()
    servers = LISTS.get(client, "mcpServers")
    assert after[servers].pop("mempin")["command"] == str(Path(mempin.program).resolve())
    assert after == {servers: {}} | before
    assert b"\r" not in written or written.count(b"\r\n") == written.count(b"\n")
    assert changes(mempin, client) == []
    assert changes(mempin, client, "--remove")
    assert path.read_bytes() == text.encode()
    assert changes(mempin, client, "--remove") == []


def spelled(rng, value):
    """As JSON with comments, trailing commas and any spacing."""

    def gap():
        return rng.choice(["", "", " ", "\n  ", "\t", ' /* "x": [, */ ', " // },\n"])

    if not isinstance(value, dict | list):
        return json.dumps(value)
    keys = [f'"{key}"{gap()}:{gap()}' for key in value] if isinstance(value, dict) else None
    items = value.values() if keys is not None else value
    parts = [
        gap() + (keys[n] if keys else "") + spelled(rng, item) + gap()
        for n, item in enumerate(items)
    ]
    inside = ",".join(parts) + (rng.choice(["", ","]) if parts else "") + gap()
    return f"[{inside}]" if keys is None else f"{{{inside}}}"


@pytest.mark.parametrize("seed", range(25))
def test_others_hooks_stay_however_they_are_spelled(mempin, seed):
    rng = random.Random(seed)
    theirs, old = {"command": "lint"}, {"command": "npx mempin hook claude-code"}
    groups = [rng.choices([theirs, old], k=rng.randint(1, 3)) for _ in range(rng.randint(1, 3))]
    hooks = {"Stop": [{"hooks": each} for each in groups], "Notification": [{"hooks": [theirs]}]}
    path = put(mempin, ".claude/settings.json", spelled(rng, {"hooks": hooks, "model": "o"}))
    mempin("setup", "claude-code")
    for event in ("SessionStart", "UserPromptSubmit", "Stop"):
        commands = [each["command"] for g in read(path)["hooks"][event] for each in g["hooks"]]
        assert sum("hook claude-code" in command for command in commands) == 1
        assert old["command"] not in commands
    mempin("setup", "claude-code", "--remove")
    left = [{"hooks": [theirs] * each.count(theirs)} for each in groups if theirs in each]
    after = read(path)
    assert after["hooks"].pop("Stop", []) == left
    assert after == {"hooks": {"Notification": hooks["Notification"]}, "model": "o"}


@pytest.mark.parametrize(
    ("client", "text"),
    [
        ("cursor", '{"mcpServers": {"mempin": {"command": "old", "env": {"KEY": "sk-1"}}}}'),
        ("codex", '[mcp_servers."mempin"]\nargs = [\n"x"]\n[mcp_servers.mempin.env]\nKEY = "sk-1"'),
    ],
)
def test_an_earlier_entry_keeps_its_variables_and_none_is_shown(mempin, client, text):
    path = put(mempin, FILES[client][0], text)
    shown = mempin("setup", client, "--embedder=local").out
    assert "\n  - " in shown
    assert server_of(mempin, client)["env"] == {"KEY": "sk-1"}
    assert "--embedder local" in " ".join(server_of(mempin, client)["args"])
    assert "sk-1" not in shown + mempin("setup", client, "--remove").out
    assert read(path) == {}


@pytest.mark.parametrize(
    ("client", "at", "text", "cause"),
    [
        ("claude-code", 1, '{\n"a": 1\n"b": 2}', "not JSON at line 3"),
        ("claude-code", 1, '{"hooks": []}', '"hooks" is no object'),
        ("cursor", 0, "[]", "no JSON object"),
        ("cursor", 0, "{}".encode("utf-16"), "not UTF-8"),
        ("cursor", 0, '{"mcpServers": {"mempin": {"url": "u"}}}', "has a URL"),
        ("codex", 0, '[mcp_servers.mempin]\nurl = "u"', "has a URL"),
        ("codex", 0, "[mcp_servers.mempin]\nargs = ['--url', 'u']", "does not write"),
        ("codex", 0, "mcp_servers = {}", "inline table"),
        ("codex", 0, '[mcp_servers]\nmempin.command = "x"', "dotted keys"),
        ("codex", 0, 'a = """', "not closed"),
    ],
)
def test_what_it_cannot_edit_is_named_and_nothing_is_written(mempin, client, at, text, cause):
    path = put(mempin, FILES[client][at], text)
    before = path.read_bytes()
    message = mempin.error("setup", client)["message"]
    assert message.startswith(f"{path} was left as it is")
    assert cause in message
    assert path.read_bytes() == before
    assert [each for each in (mempin.folder / "home").rglob("*") if each.is_file()] == [path]


def test_a_link_stays_one_and_a_file_keeps_its_mode(mempin):
    real = put(mempin, "dotfiles/mcp.json", "{}")
    real.chmod(0o640)
    link = mempin.folder / "home/.cursor/mcp.json"
    link.parent.mkdir()
    link.symlink_to(real)
    mempin("setup", "cursor")
    assert link.is_symlink()
    assert (real.stat().st_mode & 0o777, list(real.parent.iterdir())) == (0o640, [real])
    assert "mempin" in read(real)["mcpServers"]


def test_the_clients_own_variables_say_where(mempin):
    mempin.env |= {"CLAUDE_CONFIG_DIR": mempin.folder / "a", "CODEX_HOME": mempin.folder / "b"}
    files = [mempin.json("setup", client)["files"] for client in ("claude-code", "codex")]
    paths = [Path(file["path"]).relative_to(mempin.folder) for each in files for file in each]
    assert [*map(str, paths)] == [
        "a/.claude.json",
        "a/settings.json",
        "b/config.toml",
        "b/hooks.json",
    ]


def test_a_hooks_command_holds_any_path_and_cannot_fail(mempin):
    store = mempin.folder / "it's $(touch x) `é`/m.db"
    mempin.env["MEMPIN_PATH"] = store
    store.parent.mkdir()
    store.touch()
    mempin("setup", "codex", "--retain-days=30")
    hooks = read(mempin.folder / "home/.codex/hooks.json")["hooks"]
    command = hooks["Stop"][0]["hooks"][0]["command"]
    event = {"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Shipped."}
    older = command.replace(shlex.split(command)[0], f"{shutil.which('ls')} --no-such-option")
    for line in (command, older):
        data = json.dumps(event).encode()
        subprocess.run(line, shell=True, input=data, cwd=mempin.folder, env={}, check=True)
    [turn] = mempin.json("--project=.", "recent")["items"]
    assert (turn["content"], "expires_at" in turn) == ("Shipped.", True)
    assert not (mempin.folder / "x").exists()


@pytest.mark.parametrize("words", [["emacs"], ["cursor", "--no-redact"], ["cursor", "--project=."]])
def test_what_it_would_not_pass_on_is_refused(mempin, words):
    assert mempin.error("setup", *words, status=2)["code"] == "usage"
    assert not (mempin.folder / "home").exists()


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_second_setup_keeps_the_first_ones_options(mempin, client):
    del mempin.env["MEMPIN_PATH"]
    mempin("setup", client, "--path=work.db", "--retain-days=30", "--embedder=local")
    assert changes(mempin, client) == []
    mempin("setup", client, "--retain-days=7")
    words = " ".join(server_of(mempin, client)["args"])
    assert f"--path {mempin.folder}/work.db --retain-days 7 --embedder local" in words


def test_a_hook_that_does_more_is_the_users_own(mempin):
    own = {"hooks": [{"command": "tee log | mempin hook codex; notify-send done"}]}
    path = put(mempin, ".codex/hooks.json", json.dumps({"hooks": {"Stop": [own]}}))
    mempin("setup", "codex")
    mempin("setup", "codex", "--remove")
    assert read(path) == {"hooks": {"Stop": [own]}}
