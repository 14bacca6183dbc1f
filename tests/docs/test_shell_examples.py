"""The manual's commands, in bash. Only hosts, ports, keys and ids are replaced."""

import json
import re

from manual import ROOT
from reader import replaced, runs

ON_POSTGRES = '--backend postgres --url "$DATABASE_URL"'
REMOTE = "postgres://app@db.example.com/memory"
HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "reader", "version": "1"},
    },
}
IS_READY = 'curl -fsS "$SERVER/api/v1/ready"\n'


@runs("docs/quickstart.md", "setup")
def test_the_quick_start_for_a_coding_agent(reader, example):
    assert "] We deploy with Kamal." in reader.shell(example)
    assert "hook claude-code" in (reader.folder / "home/.claude/settings.json").read_text()


@runs("docs/recipes.md", "handbook/")
def test_a_handbook(reader, example):
    (reader.folder / "handbook").mkdir()
    rule = "Holidays are booked two weeks ahead, so that the team can plan around them."
    (reader.folder / "handbook/leave.md").write_text(f"# Leave\n\n{rule}\n")
    shown = reader.shell(example)
    assert rule in shown
    assert 'shared from "handbook"' in shown


@runs("docs/recipes.md", "erase --yes")
def test_exporting_and_erasing_a_person(reader, example):
    write = "mempin --path .mempin/memory.db --domain"
    reader.shell(f"{write} ana write Bees.; {write} ben write Boats.\n{example}")
    assert "Bees." in (reader.folder / "ana.jsonl").read_text()
    assert reader.contents() == ["Boats."]


@runs("docs/troubleshooting.md", "doctor")
def test_the_first_steps_of_troubleshooting(reader, example):
    shown = reader.shell("mempin --domain ana write Bees.\n" + example)
    assert "] Bees." in shown
    assert "memory.db" in shown


@runs("docs/cli.md", "--concept editor")
def test_the_program(reader, example):
    reader.shell("mempin --path .mempin/memory.db write 'Of the application.'")
    shown = reader.shell(example)
    assert "Uses Neovim." in shown
    assert "Of the application." in shown
    assert "Uses Neovim." in (reader.folder / "backup.jsonl").read_text()


@runs("docs/damage.md", "recover")
def test_recover(reader, example):
    reader.shell("mempin write Neovim.\n" + example)
    assert reader.contents("--path saved.db") == ["Neovim."]


@runs("docs/tools.md", "tools --json")
def test_tools(reader, example):
    assert json.loads(reader.shell(example))["tools"][0]["name"] == "memory_write"


@runs("docs/import.md", "mem0.json")
def test_import(reader, example):
    (reader.folder / "mem0.json").write_text('{"results": [{"memory": "Tea.", "user_id": "a"}]}')
    reader.shell("mempin write Neovim.\n" + example)
    assert reader.contents("--path new.db") == ["Neovim."]
    assert reader.contents("--domain ana") == ["Tea."]


@runs("docs/copy.md", "--all-accounts")
def test_copy(reader, example, database):
    reader.env["MNEMOVERSE_API_KEY"] = "the-readers-key"
    reader.shell("mempin --account ana write Neovim.")
    reader.shell(replaced(example, {REMOTE: "$DATABASE_URL"}))
    assert reader.contents(f"{ON_POSTGRES} --account ana") == ["Neovim."]
    assert not (reader.folder / "ana.db").exists()
    assert reader.contents("--domain user:ana") == ["From Mnemoverse."]


@runs("docs/profile.md", "--standing")
@runs("docs/profile.md", "<memories>", "profile")
def test_the_profile(reader, example, profile):
    shown = re.sub(r"\d{4}-\d\d-\d\d", "2026-03-02", reader.shell(example))
    assert shown.endswith(profile)


@runs("docs/recipes.md", "--dry-run")
def test_extraction(reader, example):
    said = [{"uuid": "m", "sender": "human", "text": "Thanks!"}]  # Which needs no model.
    (reader.folder / "conversations.json").write_text(
        json.dumps([{"uuid": "c", "chat_messages": said}])
    )
    shown = reader.shell(replaced(example, {"http://localhost:11434/v1": reader.services}))
    assert "1 turn is pending" in shown
    assert "Added 0 facts" in shown


@runs("docs/learning.md", "supersedes")
def test_superseding(reader, example):
    old = json.loads(reader.shell("mempin --json write 'Lives in Lyon.'"))["id"]
    reader.shell(replaced(example, {"0194c2f0-5b1e-7c3a-9d42-6f0e8a71b5c9": old}))
    live = json.loads(reader.shell("mempin --json recent"))["items"]
    assert [memory["content"] for memory in live] == ["Lives in Porto."]


@runs("docs/keys.md", "keys revoke")
def test_keys(reader, example):
    old = json.loads(reader.shell("mempin --json keys create"))["id"]
    source = replaced(example, {"key_01JF3W8ZQ4X7M2N5P6R9S0T1VB": old})
    assert "laptop" in reader.shell(source + "[[ $KEY == mpk_* ]]")


def check_search(reader, example, found):
    assert found in reader.shell(replaced(example, {"=...": "=the-readers-key"}))


@runs("docs/backends.md", "--backend mnemoverse")
def test_mnemoverse(reader, example):
    check_search(reader, example, "From Mnemoverse.")


@runs("docs/backends.md", "--backend past")
def test_past(reader, example):
    check_search(reader, example, "Desk: floor 6.")


@runs("docs/backends.md", "--backend supermemory")
def test_supermemory(reader, example):
    check_search(reader, example, "From Supermemory.")


@runs("docs/postgres.md", "doctor")
def test_postgres(reader, example, database):
    assert "PostgreSQL" in reader.shell(re.sub("'postgres://.*'", "$DATABASE_URL", example))


def check_serving(reader, source, count):
    assert reader.shell(source + "echo ${#servers[@]}").split()[-1] == str(count)


@runs("docs/scaling.md", "serve")
def test_a_server_on_postgres(reader, example, database):
    check_serving(reader, replaced(example, {REMOTE: "$DATABASE_URL", "0.0.0.0": "127.0.0.1"}), 1)


@runs("docs/server.md", "--tls-cert")
def test_a_public_server(reader, example):
    reader.shell(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        " -keyout privkey.pem -out fullchain.pem"
    )
    check_serving(reader, replaced(example, {"0.0.0.0": "127.0.0.1", " --port 443": ""}), 2)


@runs("docs/server.md", "keys create")
def test_the_server(reader, example):
    assert "mpk_" in reader.shell(replaced(example, {"http://127.0.0.1:8642": ""}) + IS_READY)


@runs("docs/page.md", "--signup")
def test_the_page(reader, example):
    source = replaced(example, {"# then open http://127.0.0.1:8642": '; curl -fsS "$SERVER"'})
    assert "<html" in reader.shell(source)


@runs("docs/rest.md", "curl")
@runs("docs/server.md", "key=key_", "logged")
def test_rest_and_its_log(reader, example, logged):
    def masked(text):
        return re.sub(r"key_\w+|\d+ms|\S+Z ", "*", text)

    shown = reader.shell(replaced(example, {"http://127.0.0.1:8642": "$SERVER"}))
    assert '"content":"Uses Neovim."' in shown
    assert masked(logged) in masked((reader.folder / "server.log").read_text())


def check_greets(answer):
    assert json.loads(answer)["result"]["serverInfo"]["name"] == "mempin"


@runs("docs/mcp.md", "--toolset")
def test_mcp(reader, example):
    for line in example.splitlines():
        check_greets(reader.shell(f"echo '{json.dumps(HELLO)}' | {line}"))


def check_starts(reader, settings):
    program = settings["command"].removeprefix("/usr/local/bin/")
    check_greets(reader.run(program, *settings["args"], stdin=json.dumps(HELLO) + "\n"))


@runs("docs/mcp.md", '"mcpServers": { "mempin": { "command"')
def test_the_command_for_claude_desktop_and_cursor(reader, example):
    check_starts(reader, json.loads(example)["mcpServers"]["mempin"])


@runs("docs/mcp.md", '"servers"')
def test_the_command_for_vs_code(reader, example):
    check_starts(reader, json.loads(example)["servers"]["mempin"])


@runs("docs/mcp.md", '"url"')
def test_the_address_for_cursor(reader, example):
    changes = {"https://memory.example.com": "$SERVER", "KEY": "$KEY"}
    settings = json.loads(replaced(example, changes))["mcpServers"]["mempin"]
    headers = " ".join(f'-H "{name}: {value}"' for name, value in settings["headers"].items())
    request = f"curl -fsS {headers} --json '{json.dumps(HELLO)}' {settings['url']}"
    check_greets(reader.shell(f"KEY=$(mempin keys create); mempin serve; {request}"))


@runs("docs/install.md", "pkg-config")
@runs("docs/install.md", "cmake --install", "install")
def test_building_against_an_installed_tree(reader, example, install):
    for name in ("build", "core"):
        (reader.folder / name).symlink_to(ROOT / name)
    reader.shell(replaced(install, {"scripts/build\n": ""}))
    (library,) = reader.folder.glob("home/.local/**/libmempin.so")
    reader.env["PKG_CONFIG_PATH"] = str(library.parent / "pkgconfig")
    reader.env["LD_LIBRARY_PATH"] = str(library.parent)
    assert "Uses Neovim." in reader.shell(example + "./remember")


@runs("docs/shared.md", "--also-read")
def test_a_teams_memory(reader, example):
    assert "Holidays are booked two weeks ahead." in reader.shell(example)


@runs("docs/records.md", "--ref")
def test_records(reader, example):
    assert reader.shell(example).count("Dark, with large type.") == 3
    assert reader.contents("--domain ana") == []


@runs("docs/filters.md", "--where")
def test_filters(reader, example):
    assert "The boiler leaks." in reader.shell(example)
    assert reader.contents("--domain ana") == ["The boiler leaks."]


@runs("docs/expiry.md", "sweep")
def test_expiry(reader, example):
    reader.shell(example)
    assert reader.contents("--domain ana") == ["Is in Oslo this week."]


@runs("docs/coding-agents.md", "--remove")
def test_setting_up_a_coding_agent(reader, example):
    shown = reader.shell(example)
    assert (shown.count("+ hooks.Stop"), shown.count("- hooks.Stop")) == (2, 1)
    assert json.loads((reader.folder / "home/.claude/settings.json").read_text()) == {}


@runs("docs/coding-agents.md", "--project")
def test_a_projects_memory(reader, example):
    assert "] We deploy with Kamal." in reader.shell(example)
    assert reader.contents("") == ["Wants short answers."]


@runs("docs/tracing.md", "context")
def test_the_reasons(reader, example):
    shown = reader.shell(f"exec 2>&1\n{example}")
    assert "nuts.\n    is a standing fact" in shown
    assert 'roof.\n    matches "bees"; score 1.00' in shown
