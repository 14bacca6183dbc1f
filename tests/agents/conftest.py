"""Claude Code and Codex as npm has them, with an empty environment, a new home and a mock model."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = Path(__file__).parent / "node_modules"
PROGRAM = ROOT / "build/mempin"


def anthropic_events(reply):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    if isinstance(reply, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    else:
        block = {"type": "tool_use", "id": reply["id"], "name": reply["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["input"])}
    reason = "end_turn" if isinstance(reply, str) else "tool_use"
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(reply):
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "id": "m", "content": content}
    else:
        item = {"type": "function_call", "call_id": reply["id"], "name": reply["name"]}
        item |= {"namespace": "mcp__mempin", "arguments": json.dumps(reply["input"])}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        reply = self.server.replies.pop(0) if self.server.replies else "Done."
        events = (openai_events if "responses" in self.path else anthropic_events)(reply)
        data = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(data.encode())

    def log_message(self, *_):
        pass


class Agent:
    def __init__(self, folder, model):
        self.model, self.home, self.project = model, folder / "home", folder / "shop"
        self.url = f"http://127.0.0.1:{model.server_port}"
        self.env = {"HOME": self.home, "PATH": "/usr/bin:/bin", "TMPDIR": folder / "tmp"}
        for each in (self.home, self.project, folder / "tmp"):
            each.mkdir()
        self.run("git", "init", "--quiet")

    def run(self, *words, cwd=None):
        done = subprocess.run(
            words,
            cwd=cwd or self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def mempin(self, *words):
        return json.loads(self.run(PROGRAM, "--json", *words))

    def ask(self, prompt, *replies, options=(), resumes=False, cwd=None):
        """The text of each request that the model got."""
        self.model.requests, self.model.replies = [], list(replies)
        self.run(*self.command(resumes), *options, "--", prompt, cwd=cwd)
        assert self.model.requests
        return [json.dumps(request) for request in self.model.requests]

    def processes(self):
        """Those that have its home."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if os.fsencode(self.home) in (process / "cmdline").read_bytes():
                    found.append(process.name)
            except OSError:
                continue
        return found


class ClaudeCode(Agent):
    name = "claude-code"
    tool_prefix = "mcp__mempin__"

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.program = next(PACKAGES.glob("@anthropic-ai/claude-code-*/claude"))
        self.env |= {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": "none"}
        quiet = ["DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"]
        quiet += ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]
        quiet += ["CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL"]
        self.env |= dict.fromkeys(quiet, "1")

    def command(self, resumes):
        return [self.program, "-p", "--allowedTools=mcp__mempin", *["--continue"] * resumes]


class Codex(Agent):
    name = "codex"
    tool_prefix = ""

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.program = next(PACKAGES.glob("@openai/codex-*/vendor/*/bin/codex"))
        (self.home / ".codex").mkdir()
        (self.home / ".codex/config.toml").write_text(f"""\
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.plugins = false

[model_providers.mock]
name = "Mock"
base_url = "{self.url}/v1"
wire_api = "responses"
""")

    def command(self, resumes):
        # In place of the user's step in /hooks.
        words = [self.program, "exec", "--dangerously-bypass-hook-trust"]
        return words + ["resume", "--last"] * resumes


@pytest.fixture
def model():
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not routes, "the agents run only where there is no network: use scripts/test agents"
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture(params=[ClaudeCode, Codex], ids=lambda kind: kind.name)
def agent(request, tmp_path, model):
    return request.param(tmp_path, model)


@pytest.fixture
def claude(tmp_path, model):
    return ClaudeCode(tmp_path, model)
