"""MCP servers on stdio, ours and two in Node, behind one small client."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("MEMPIN_PROGRAM", str(ROOT / "build/mempin"))
MNEMOVERSE = "@mnemoverse/mcp-memory-server"
REFERENCE = "@modelcontextprotocol/server-memory"
COMMANDS = {
    "mempin": [PROGRAM, "mcp"],
    MNEMOVERSE: ["node", f"{ROOT}/node_modules/{MNEMOVERSE}/dist/index.js"],
    REFERENCE: ["node", f"{ROOT}/tests/node_modules/{REFERENCE}/dist/index.js"],
}


def resident_mib(pid: int) -> float:
    found = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) / 1024


class Stdio:
    """Keeps its data in `home`. The Mnemoverse server needs a loopback URL and a key in `env`."""

    def __init__(self, name: str, home: Path, **env: str) -> None:
        assert name != MNEMOVERSE or env["MNEMOVERSE_API_URL"].startswith("http://127.0.0.1:")
        env |= {"PATH": os.environ["PATH"], "HOME": str(home)}
        env |= {"MEMPIN_PATH": f"{home}/store.db", "MEMORY_FILE_PATH": f"{home}/memory.jsonl"}
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            COMMANDS[name], env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        self.sent = 0
        client = {"name": "bench", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message: object) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, **params: object) -> Any:
        assert self.process.stdout
        self.sent += 1
        self.send(id=self.sent, method=method, params=params)
        result = json.loads(self.process.stdout.readline())["result"]
        assert not result.get("isError"), result
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()
