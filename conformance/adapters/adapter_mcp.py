"""The conformance adapter for `mempin mcp`. ../README.md gives the protocol.

python adapter_mcp.py BUILD_FOLDER REVISION

MCP has no operations, so those go to the C adapter, which opens the same store.
"""

import json
import os
import subprocess
import sys
from itertools import count
from typing import Any

Fields = dict[str, Any]
build_folder, revision = sys.argv[1:]
IS_STATELESS = revision >= "2026"
INVALID_PARAMS = -32602


class Child:
    def __init__(self, *command: str, env: dict[str, str] | None = None) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env)

    def exchange(self, line: str) -> Fields:
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(f"{line}\n".encode())
        self._process.stdin.flush()
        answer: Fields = json.loads(self._process.stdout.readline())
        return answer

    def close(self) -> None:
        rest, _ = self._process.communicate()
        assert (self._process.returncode, rest) == (0, b"")


class Server(Child):
    def __init__(self, options: Fields) -> None:
        flags, env = [], dict(os.environ)
        for name, value in options.items():
            if name == "api_key":
                env[f"{options.get('backend', '').upper()}_API_KEY"] = value
            elif name == "vault_key":
                env["MEMPIN_VAULT_KEY"] = value
            elif (name, value) != ("tools", "all"):
                text = ",".join(value) if isinstance(value, list) else value
                flags.append(f"--{name.replace('_', '-')}={text}")
        super().__init__(f"{build_folder}/mempin", "mcp", *flags, env=env)
        self._ids = count()
        self._hello = {"protocolVersion": revision, "capabilities": {"elicitation": {}}}
        opening = ("server/discover", {}) if IS_STATELESS else ("initialize", self._hello)
        self.instructions = self.request(*opening)["result"]["instructions"]

    def _send(self, **message: Any) -> Fields:
        return self.exchange(json.dumps({"jsonrpc": "2.0", **message}))

    def request(self, method: str, params: Fields) -> Fields:
        meta = {
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientCapabilities": self._hello["capabilities"],
        }
        params = params | ({"_meta": meta} if IS_STATELESS else {})
        return self._send(id=next(self._ids), method=method, params=params)

    def call(self, request: Fields) -> Fields:
        params = {"name": request["tool"], "arguments": request.get("args", {})}
        answer = {"action": "accept" if request.get("approved") else "decline"}
        reply = self.request("tools/call", params)
        if reply.get("method") == "elicitation/create":
            reply = self._send(id=reply["id"], result=answer)
        elif questions := reply.get("result", {}).get("inputRequests"):
            params["requestState"] = reply["result"]["requestState"]
            params["inputResponses"] = dict.fromkeys(questions, answer)
            reply = self.request("tools/call", params)
        # MCP makes an unknown tool an error of the protocol, where the library gives a result.
        if reply.get("error", {}).get("code") == INVALID_PARAMS:
            text = f"Error: the call failed (unknown_tool): {reply['error']['message']}."
            return {"content": [{"type": "text", "text": text}], "isError": True}
        result: Fields = reply["result"]
        return result


library = Child(f"{build_folder}/conformance_adapter")
servers: dict[str, Server] = {}


def obey(line: str) -> Fields:
    verb, name, text = line.split(" ", 2)
    value = json.loads(text)
    if verb == "call" and "tool" in value:
        return {"result": servers[name].call(value)}
    answer = library.exchange(line)
    match verb:
        case "env" if value is None:
            del os.environ[name]
        case "env":
            os.environ[name] = value
        case "open":
            servers[name] = Server(value)
        case "free":
            servers.pop(name).close()
        case "ask" if value["ask"] == "instructions":
            answer["result"]["instructions"] = servers[name].instructions
        case "ask" if value["ask"] == "tools":
            answer["result"]["tools"] = servers[name].request("tools/list", {})["result"]["tools"]
    return answer


for command in sys.stdin:
    print(json.dumps(obey(command.rstrip("\n"))), flush=True)
library.close()
