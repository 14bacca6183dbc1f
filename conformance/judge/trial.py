"""Runs one case on one adapter."""

import json
import socket
import tempfile
from contextlib import ExitStack
from urllib.parse import urlsplit

from .adapter import Adapter, Catalog
from .cases import Case
from .mock import Credential, Mock, is_secret
from .patterns import Failure, Json, Values, brief, compare, fill, strings_in
from .schema import violations

# The credential's header and prefix, and the variables for the key and the URL.
SERVICES = {
    "mnemoverse": ("x-api-key", "", "MNEMOVERSE_API_KEY", "MNEMOVERSE_API_URL"),
    "past": ("authorization", "Bearer ", "PAST_API_KEY", "PAST_API_HOST"),
    "supermemory": ("authorization", "Bearer ", "SUPERMEMORY_API_KEY", "SUPERMEMORY_BASE_URL"),
}


def _summary(offer: Values) -> Values:
    tools = {tool["name"]: tool for tool in offer["tools"]}
    return {
        "names": list(tools),
        "may_need_approval": offer["may_need_approval"],
        "arguments": {name: list(tools[name]["inputSchema"]["properties"]) for name in tools},
        "descriptions": {name: tools[name]["description"] for name in tools},
    }


class Trial:
    def __init__(self, case: Case, adapter: Adapter, catalog: Catalog) -> None:
        self._case, self._adapter, self._catalog = case, adapter, catalog
        self._bound: Values = {}

    def run(self) -> None:
        """Raises Failure unless the adapter does what the case says."""
        self._adapter.take_output()
        with ExitStack() as stack:
            mock = stack.enter_context(Mock(self._bound))
            # Bound but not listening, so that the port refuses and nobody else can take it.
            closed = stack.enter_context(socket.socket())
            closed.bind(("127.0.0.1", 0))
            self._bound["mock"] = mock.origin
            self._bound["closed"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
            self._bound["dir"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="mempin-"))
            with ExitStack() as clients:
                self._open_clients(clients)
                for number, step in enumerate(self._case.steps, 1):
                    try:
                        self._take_step(step, mock)
                    except Failure as failure:
                        raise Failure(f"step {number}: {failure}") from None
            mock.verify()
        self._check_secrecy(self._adapter.take_output())

    def _undo(self, verb: str, name: str) -> None:
        if self._adapter.is_alive:
            self._adapter.send(verb, name)

    def _open_clients(self, clients: ExitStack) -> None:
        case = self._case
        # Should a binding send a previewed request after all, it goes no further than this.
        fence = {"https_proxy": "${closed}"} if case.preview else {}
        env = fill({"MEMPIN_PATH": "${dir}/memory.db"} | case.env | fence, self._bound)
        for name, value in env.items():
            self._adapter.send("env", name, value)
            clients.callback(self._undo, "env", name)
        for name, options in fill(case.clients, self._bound).items():
            answer = self._adapter.send("preview" if case.preview else "open", name, options)
            if "result" in answer:
                clients.callback(self._undo, "free", name)
            self._judge(case.refusal or {}, answer)

    def _check_url(self, url: str) -> None:
        origins = (self._bound["mock"] + "/", self._bound["closed"] + "/")
        if not (url.strip() + "/").startswith(origins):
            raise Failure("only a `preview` may use a URL other than the mock's")

    def _credential(self, options: Values) -> Credential | None:
        """Also stops a case from sending anything beyond the judge's own sockets."""
        if options.get("backend") not in SERVICES:
            embedder = options.get("embedder") or {}
            if "url" not in embedder:
                return None
            self._check_url(embedder["url"])
            return Credential("authorization", "Bearer ", embedder.get("api_key", ""))
        header, prefix, key_variable, url_variable = SERVICES[options["backend"]]
        env = fill(self._case.env, self._bound)
        self._check_url(options.get("base_url") or env.get(url_variable, ""))
        key = options.get("api_key", env.get(key_variable, ""))
        return Credential(header, prefix, key.strip(" \t\r\n"))

    def _take_step(self, step: Values, mock: Mock) -> None:
        client = step.get("client", next(iter(self._case.clients)))
        options = fill(self._case.clients[client], self._bound)
        request = {
            key: step[key] for key in ("op", "tool", "ask", "args", "approved") if key in step
        }
        if "ask" not in step and not self._case.preview:
            mock.expect(step.get("http", []), self._credential(options))
        elif step.get("http"):
            raise Failure("a question or a preview makes no request")
        verb = "ask" if "ask" in step else "call"
        answer = self._adapter.send(verb, client, fill(request, self._bound))
        try:
            mock.verify()
        except Failure as failure:
            answer.pop("shown", None)
            raise Failure(f"{failure}\nthe answer was {brief(answer)}") from None

        result = answer.get("result")
        if result is None:
            self._judge(step, answer)
        elif "ask" in step:
            self._judge(step, {"result": _summary(result) if step["ask"] == "tools" else result})
        elif self._case.preview and "url" in result:
            self._judge(step, {"result": result | {"body": json.loads(result["body"] or "null")}})
        elif "tool" in step:
            self._judge_tool(step, result, options)
        else:
            self._judge(step, answer)

    def _judge(self, expected: Values, answer: Values) -> None:
        kind = "error" if "error" in expected else "result"
        if kind not in answer:
            got = answer.get("error", answer.get("result"))
            raise Failure(f"expected {brief(expected.get(kind, 'success'))}, got {brief(got)}")
        pattern = expected.get(kind, {})
        pattern = {"code": pattern} if isinstance(pattern, str) else pattern
        compare(pattern, answer[kind], self._bound, kind, whole=False)
        said = answer["error"]["message"] if kind == "error" else answer["result"]
        self._check_wording(expected, said, answer[kind])

    def _judge_tool(self, step: Values, result: Values, options: Values) -> None:
        text = "\n".join(part["text"] for part in result["content"])
        if result.get("isError"):
            if "structuredContent" in result or not text.startswith("Error:"):
                raise Failure(f"a tool's failure is ill-formed: {brief(result)}")
            if "error" not in step or f"({step['error']})" not in text:
                raise Failure(f"expected {step.get('error', 'success')}, got {brief(text)}")
        elif "error" in step:
            raise Failure(f"expected {step['error']}, got {brief(result)}")
        else:
            structured = result.get("structuredContent")
            schema = self._catalog.output_schema(step["tool"], options)
            for problem in violations(schema, structured, "structuredContent"):
                raise Failure(f"against the outputSchema, {problem}")
            compare(step.get("result", {}), structured, self._bound, "result", whole=False)
        self._check_wording(step, text, result)

    def _check_wording(self, expected: Values, said: Json, everything: Json) -> None:
        for text in fill(expected.get("says", []), self._bound):
            if not any(text in found for found in strings_in(said)):
                raise Failure(f"{brief(text)} is not said in {brief(said)}")
        for text in fill(expected.get("lacks", []), self._bound):
            if any(text in found for found in strings_in(everything)):
                raise Failure(f"{brief(text)} must not be in {brief(everything)}")

    def _check_secrecy(self, output: str) -> None:
        keys = [options.get("api_key") for options in self._case.clients.values()]
        embedders = [options.get("embedder") for options in self._case.clients.values()]
        keys += [embedder.get("api_key") for embedder in embedders if isinstance(embedder, dict)]
        keys += [value for name, value in self._case.env.items() if name.endswith("_API_KEY")]
        urls = [options.get("url", "") for options in self._case.clients.values()]
        keys += [urlsplit(url).password for url in urls]
        for key in strings_in(keys):
            for line in key.splitlines():
                if is_secret(line.strip()) and json.dumps(line.strip())[1:-1] in output:
                    raise Failure("the key is in the output")
