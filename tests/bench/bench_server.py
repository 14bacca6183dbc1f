"""The MCP server: its start beside two in Node, open streams, and memory over many calls."""

import argparse
import json
import resource
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from mcp_peers import COMMANDS, ROOT, Stdio, resident_mib

sys.path.append(str(ROOT / "tests/server"))
from serving import Server, Site

REVISION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
}


def start(name: str, home: Path, env: dict[str, str]) -> tuple[float, float]:
    began = time.perf_counter()
    with Stdio(name, home, **env) as server:
        assert server.request("tools/list")["tools"]
        return (time.perf_counter() - began) * 1000, resident_mib(server.process.pid)


def compare_starts(site: Site, server: Server, key: str, count: int) -> None:
    env = {"MNEMOVERSE_API_URL": f"{server.url}/api/v1", "MNEMOVERSE_API_KEY": key}
    # The contenders take turns in each round, so that a busy machine slows all alike.
    rounds = [{name: start(name, site.folder, env) for name in COMMANDS} for _ in range(count + 1)]
    print("From the start of the process to the answer to tools/list, and its memory then")
    for name in COMMANDS:
        taken, size = (median(each[name][i] for each in rounds[1:]) for i in (0, 1))
        slower, larger = (
            median(each[name][i] / each["mempin"][i] for each in rounds[1:]) for i in (0, 1)
        )
        print(f"  {name:37}{taken:7.1f} ms{slower:6.1f} times{size:7.1f} MiB{larger:6.1f} times")


def call(connection: HTTPConnection, key: str, tool: str, **arguments: str) -> float:
    params = {"name": tool, "arguments": arguments, "_meta": META}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = {
        "X-Api-Key": key,
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": REVISION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": tool,
    }
    began = time.perf_counter()
    connection.request("POST", "/mcp", body.encode(), headers)
    assert not json.load(connection.getresponse())["result"].get("isError")
    return (time.perf_counter() - began) * 1000


def search_ms(server: Server, key: str, count: int) -> float:
    with closing(server.connect()) as connection:
        return median(
            call(connection, key, "memory_read", query=f"note {i % 100}") for i in range(count)
        )


def hold_streams(server: Server, key: str, count: int) -> None:
    def report(streams: int) -> None:
        taken, size = search_ms(server, key, 1000), resident_mib(server.process.pid)
        print(f"  {streams:7,} streams{taken:7.2f} ms{size:7.1f} MiB")

    print("A search over HTTP while SSE streams are open, and the server's memory")
    report(0)
    with ExitStack() as streams:
        for _ in range(count):
            stream = streams.enter_context(closing(server.connect()))
            stream.request("GET", f"/{key}/sse", headers={"Accept": "text/event-stream"})
            assert streams.enter_context(stream.getresponse()).readline() == b"event: endpoint\n"
        report(count)


def watch_memory(server: Server, key: str, count: int) -> None:
    print("The server's memory after so many searches")
    for part in range(1, 6):
        search_ms(server, key, count // 5)
        print(f"  {part * (count // 5):7,} calls{resident_mib(server.process.pid):9.1f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench server", description=__doc__)
    parser.add_argument("--rounds", type=int, default=11, help="of starts; default: 11")
    parser.add_argument("--streams", type=int, default=1000, help="default: 1000")
    parser.add_argument("--calls", type=int, default=100_000, help="default: 100000")
    args = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        key, server = site.key("--domain", "ana"), site.serve("--rate-limit", "0")
        compare_starts(site, server, key, args.rounds)
        with closing(server.connect()) as connection:
            for i in range(100):
                call(connection, key, "memory_write", content=f"Note {i} is about topic {i % 7}.")
        watch_memory(server, key, args.calls)
        hold_streams(server, key, args.streams)


if __name__ == "__main__":
    main()
