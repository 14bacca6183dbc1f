"""An adapter's process, and all that it prints."""

import json
import os
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from .cases import Case
from .patterns import Failure, Json, Values

ADAPTERS = Path(__file__).resolve().parents[1] / "adapters"
COMMANDS = {
    "c": ["{build}/conformance_adapter"],
    "node": ["node", "{adapters}/adapter.mjs", "{build}"],
    "node-fetch": ["node", "{adapters}/adapter.mjs", "{build}", "fetch"],
    "wasm": ["node", "--conditions=worker", "{adapters}/adapter.mjs", "{build}"],
    "python": ["python", "{adapters}/adapter.py", "{build}", "swig", "sync"],
    "python-async": ["python", "{adapters}/adapter.py", "{build}", "swig", "async"],
    "python-cffi": ["python", "{adapters}/adapter.py", "{build}", "cffi", "sync"],
    "python-cffi-async": ["python", "{adapters}/adapter.py", "{build}", "cffi", "async"],
    "ruby": ["ruby", "{adapters}/adapter.rb", "{build}"],
    "mcp": ["python", "{adapters}/adapter_mcp.py", "{build}", "2025-11-25"],
    "mcp-stateless": ["python", "{adapters}/adapter_mcp.py", "{build}", "2026-07-28"],
}
# `wasm` needs a build of its own, so it runs only when named.
USUAL = [name for name in COMMANDS if name != "wasm"]
HOSTED = ("mnemoverse", "past", "supermemory")
PROGRAM_OPTIONS = {"backend", "toolset", "tools", "domain", "account", "path", "base_url"}
PROGRAM_OPTIONS |= {"api_key", "vault_key", "url"}
# Keys, proxies and URLs in the caller's environment must not reach a case.
INHERITED = ("PATH", "LD_LIBRARY_PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS")
PATIENCE_SECONDS = 60


def command_of(name: str, build: Path) -> list[str]:
    return [word.format(build=build, adapters=ADAPTERS) for word in COMMANDS[name]]


def applies_to(name: str, case: Case) -> bool:
    """MCP is given the cases that show a model something, with options that the program has."""
    if name == "wasm":
        return all(options.get("backend") in HOSTED for options in case.clients.values())
    if not name.startswith("mcp"):
        return True
    kinds = {step.get("ask", "op" if "op" in step else "tool") for step in case.steps}
    options = {option for options in case.clients.values() for option in options}
    return (
        bool(kinds - {"op", "needs_approval"}) and options <= PROGRAM_OPTIONS and not case.preview
    )


class Adapter:
    def __init__(self, command: list[str]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="mempin-adapter-")
        log = Path(self._folder.name, "stderr")
        with log.open("wb") as stderr:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=self._folder.name,
                env={name: os.environ[name] for name in INHERITED if name in os.environ},
            )
        self._stderr = log.open(errors="replace")
        self._printed: list[str] = []

    def send(self, verb: str, name: str, value: Json = None) -> Values:
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin is not None
        assert stdout is not None
        watchdog = threading.Timer(PATIENCE_SECONDS, self._process.kill)
        watchdog.start()
        with suppress(BrokenPipeError):
            stdin.write(f"{verb} {name} {json.dumps(value)}\n".encode())
            stdin.flush()
        line = stdout.readline()
        watchdog.cancel()
        with suppress(ValueError):
            answer = json.loads(line)
            if isinstance(answer, dict) and len(answer.keys() & {"result", "error"}) == 1:
                self._printed.append(json.dumps(answer))
                return answer
        self._process.kill()
        self._process.wait()
        raise Failure(f"the adapter answered `{verb}` with {line!r}\n{self._stderr.read()}")

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def take_output(self) -> str:
        """Both streams since the last time, with the escapes of Python's JSON."""
        printed, self._printed = self._printed, []
        return "\n".join([*printed, json.dumps(self._stderr.read())])

    def stop(self) -> str:
        """Ends the process. Returns what was wrong with its exit, if anything."""
        try:
            rest, _ = self._process.communicate(timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            rest, _ = self._process.communicate()
        with self._folder, self._stderr:
            noise = rest.decode(errors="replace") + self._stderr.read()
        status = self._process.returncode
        return f"exit status {status}\n{noise}" if status or noise else ""


class Catalog:
    """The tools' output schemas, which not every binding shows. They come from the C adapter."""

    def __init__(self, build: Path) -> None:
        self.adapter = Adapter(command_of("c", build))
        self._lock = threading.Lock()
        self._schemas: Values = {}

    def output_schema(self, tool: str, options: Values) -> Json:
        with self._lock:
            if tool not in self._schemas:
                offer = {key: options.get(key) for key in ("backend", "url", "toolset", "tools")}
                pin = {"domain": options["domain"]} if "domain" in options else {}
                unused = {"api_key": "unused", "path": ":memory:"}
                self.adapter.send("open", "catalog", offer | pin | unused)
                answer = self.adapter.send("ask", "catalog", {"ask": "tools"})
                self.adapter.send("free", "catalog")
                for definition in answer["result"]["tools"]:
                    self._schemas[definition["name"]] = definition["outputSchema"]
            if tool not in self._schemas:
                raise Failure(f"{tool} ran, though it is not on offer")
            return self._schemas[tool]
