"""surface.py PROGRAM PACKAGE: compares the tools of Mnemoverse's MCP server with our catalog."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from versions import parts

# What mempin knows of and does not offer, as "tool" or "tool.argument", and why.
# All else that is classified is in the core's catalog.
LEFT_OUT = {
    "memory_feedback.atom_ids": "Later releases call it memory_ids, as mempin does.",
}

KEY = "mk_live_" + "0123456789abcdef" * 2
PATIENCE = 60
GREETING = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "mempin-check-surface", "version": "1"},
}


class EmptyService(BaseHTTPRequestHandler):
    """Answers the request with which the server checks its key."""

    def do_GET(self) -> None:
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def list_tools(server: "subprocess.Popen[str]") -> Iterator[dict[str, Any]]:
    def tell(**message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    def ask(method: str, params: dict[str, Any]) -> Any:
        tell(id=1, method=method, params=params)
        for message in map(json.loads, server.stdout or ()):
            if "error" in message:
                sys.exit(f"mempin: the server refused {method}: {json.dumps(message['error'])}")
            if "result" in message:
                return message["result"]
        sys.exit(f"mempin: the server did not answer {method}")

    ask("initialize", GREETING)
    tell(method="notifications/initialized")
    page = ask("tools/list", {})
    yield from page["tools"]
    while page.get("nextCursor"):
        page = ask("tools/list", {"cursor": page["nextCursor"]})
        yield from page["tools"]


def their_tools(script: Path, env: dict[str, str]) -> list[dict[str, Any]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        ["node", script], stdin=pipe, stdout=pipe, env=env, cwd=env["HOME"], encoding="utf-8"
    ) as server:
        watchdog = threading.Timer(PATIENCE, server.kill)
        watchdog.start()
        try:
            return list(list_tools(server))
        finally:
            watchdog.cancel()
            server.kill()


def our_tool(program: str, name: str, env: dict[str, str]) -> Any:
    """Asks by name, since some tools are on offer in no other way. None if there is no such."""
    command = [program, "tools", "--json", "--backend=mnemoverse", f"--tools={name}"]
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
    if done.returncode == 0:
        return next((t for t in json.loads(done.stdout)["tools"] if t["name"] == name), None)
    if '"unknown_tool"' not in done.stdout + done.stderr:
        sys.exit(done.stdout + done.stderr)
    return None


def unclassified(theirs: dict[str, Any], ours: Any) -> Iterator[str]:
    name = theirs["name"]
    if name in LEFT_OUT:
        return
    if ours is None:
        yield f"the tool {name!r} is not classified: give it a class in core/src/tools/catalog.c"
        return
    for argument in theirs["inputSchema"].get("properties", {}):
        full_name = f"{name}.{argument}"
        if argument not in ours["inputSchema"].get("properties", {}) and full_name not in LEFT_OUT:
            yield f"the argument {full_name!r} is not classified: add it to core/src/tools/inputs.c"


def main(program: str, package: str) -> None:
    manifest = json.loads(Path(package, "package.json").read_text("utf-8"))
    entry = manifest["bin"]
    script = Path(package, entry if isinstance(entry, str) else entry["mcp-memory-server"])
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), EmptyService) as mock,
        tempfile.TemporaryDirectory() as home,
    ):
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        # Nothing else of the caller's environment, which may hold real keys.
        env = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "DO_NOT_TRACK": "1",
            "MNEMOVERSE_API_KEY": KEY,
            "MNEMOVERSE_API_URL": f"http://127.0.0.1:{mock.server_port}/api/v1",
        }
        tools = their_tools(script.resolve(), env)
        problems = [p for t in tools for p in unclassified(t, our_tool(program, t["name"], env))]
        mock.shutdown()

    if not tools:
        sys.exit("mempin: the server listed no tools")
    if problems:
        problems.append("or give the reason not to offer it in LEFT_OUT, in scripts/lib/surface.py")
        sys.exit("\n".join(f"mempin: {problem}" for problem in problems))

    theirs = manifest["version"]
    ours = json.loads(subprocess.check_output([program, "--version", "--json"]))["surface_version"]
    print(
        f"mempin: all {len(tools)} tools of {theirs} are classified; our surface is {ours}",
        file=sys.stderr,
    )
    if parts(theirs) > parts(ours):
        print(theirs)


if __name__ == "__main__":
    main(*sys.argv[1:])
