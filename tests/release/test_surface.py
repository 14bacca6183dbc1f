"""The surface check, on the pinned copy of the vendor's server and on stand-ins."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# Lists one tool a page, and keeps its environment for the test to read.
STAND_IN = """
const tools = require('./tools.json');
require('node:fs').writeFileSync(`${__dirname}/env.json`, JSON.stringify(process.env));
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, params } = JSON.parse(line);
  if (id === undefined) return;
  if (!tools) process.exit(1);
  const at = Number(params.cursor ?? 0);
  const nextCursor = at + 1 < tools.length ? String(at + 1) : undefined;
  console.log(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message' }));
  const result = { tools: tools.slice(at, at + 1), nextCursor };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});
"""


def check(package):
    command = [
        sys.executable,
        "-B",
        ROOT / "scripts/lib/surface.py",
        ROOT / "build/mempin",
        package,
    ]
    env = os.environ | {"A_SECRET": "hush"}
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=env)


def tool(name, *arguments):
    return {"name": name, "inputSchema": {"properties": {argument: {} for argument in arguments}}}


@pytest.fixture
def check_stand_in(tmp_path):
    def run(tools, version="100.0.0"):
        (tmp_path / "package.json").write_text(json.dumps({"version": version, "bin": "index.js"}))
        (tmp_path / "tools.json").write_text(json.dumps(tools))
        (tmp_path / "index.js").write_text(STAND_IN)
        return check(tmp_path)

    return run


def test_the_pinned_server_is_classified_and_is_no_reason_for_a_bump():
    done = check(ROOT / "node_modules/@mnemoverse/mcp-memory-server")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "all 10 tools of 0.10.2 are classified" in done.stderr


@pytest.mark.parametrize(("version", "shown"), [("100.0.0", "100.0.0\n"), ("0.9.0", "")])
def test_a_classified_release_is_printed_if_newer(check_stand_in, version, shown):
    done = check_stand_in(
        [tool("memory_graph", "seeds"), tool("memory_join_room", "code")], version
    )
    assert (done.returncode, done.stdout) == (0, shown), done.stderr


def test_an_extra_tool_and_an_extra_argument_are_named_with_their_place(check_stand_in):
    done = check_stand_in([tool("memory_read", "query", "every_user"), tool("memory_share")])
    assert (done.returncode, done.stdout) == (1, "")
    argument, extra, otherwise = done.stderr.splitlines()
    assert "'memory_read.every_user'" in argument
    assert "'memory_share'" in extra
    assert all((ROOT / line.split()[-1]).is_file() for line in (argument, extra, otherwise))


@pytest.mark.parametrize(("tools", "why"), [([], "listed no tools"), (None, "did not answer")])
def test_a_server_that_shows_nothing_does_not_pass(check_stand_in, tools, why):
    done = check_stand_in(tools)
    assert (done.returncode, done.stdout) == (1, "")
    assert why in done.stderr


def test_the_server_gets_a_loopback_address_and_none_of_our_secrets(check_stand_in, tmp_path):
    check_stand_in([tool("memory_stats")])
    env = json.loads((tmp_path / "env.json").read_text())
    assert env["MNEMOVERSE_API_URL"].startswith("http://127.0.0.1:")
    assert "A_SECRET" not in env
