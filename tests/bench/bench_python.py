"""The Python package: its start beside mem0ai's and mnemoverse's, and a burst beside httpx."""

import argparse
import asyncio
import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PEERS = ROOT / ".tools/bench-python"
BURST = 200
KEY = "past_sk_7f3a9c2e51"
QUERY = "Which editor does Ana use?"
STARTS = {
    "mempin": "from mempin import Memory; Memory(domain='ana').write('Uses Neovim.')",
    "mem0ai": "from mem0 import Memory",
    "mnemoverse": "from mnemoverse import MnemoClient",
}
Round = dict[str, float]


def install_peers() -> None:
    wanted, stamp = f"{ROOT}\n{(HERE / 'requirements.txt').read_text()}", PEERS / "installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("mempin: installing the peers into .tools/bench-python", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", "--clear", PEERS], check=True)
    pip = [str(PEERS / "bin/pip"), "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--requirement", HERE / "requirements.txt"], check=True)
    stamp.write_text(wanted)


def use_peers() -> None:
    """Starts this program again, in a Python that has the peers and the package."""
    if Path(sys.prefix) != PEERS:
        install_peers()
        os.environ["PYTHONPATH"] = f"{ROOT}/bindings/python/src:{ROOT}/build/python"
        os.execv(PEERS / "bin/python", [f"{PEERS}/bin/python", *sys.argv])


@contextmanager
def mock() -> Iterator[str]:
    script = "process.send = (port) => console.log(String(port)); import(process.argv[1])"
    command = ["node", "-e", script, (HERE / "recall-mock.mjs").as_uri()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.terminate()


def time_start(statement: str, origin: str) -> float:
    """In a new process and an empty home, with the mock as the only way out."""
    program = f"import time; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PYTHONPATH": os.environ["PYTHONPATH"], "MEM0_TELEMETRY": "False"}
        env |= dict.fromkeys(("http_proxy", "https_proxy"), origin)
        return float(subprocess.check_output([sys.executable, "-c", program], cwd=home, env=env))


async def time_burst(call: Callable[[], Awaitable[int]]) -> float:
    start = time.perf_counter()
    assert await asyncio.gather(*(call() for _ in range(BURST))) == [3] * BURST
    return time.perf_counter() - start


async def time_bursts(origin: str, rounds: int) -> list[Round]:
    from mempin import AsyncMemory

    httpx = importlib.import_module("httpx")
    memory = AsyncMemory(backend="past", api_key=KEY, domain="ana", base_url=f"{origin}/slow")

    async def search() -> int:
        return len(await memory.search(QUERY))

    def poster(**options: object) -> Callable[[], Awaitable[int]]:
        headers = {"authorization": f"Bearer {KEY}"}
        client = httpx.AsyncClient(headers=headers, timeout=60, trust_env=False, **options)

        async def post() -> int:
            body = {"query": QUERY, "identity": "ana"}
            response = await client.post(f"{origin}/slow/api/v1/recall", json=body)
            return len(response.json()["results"])

        return post

    calls = {
        "mempin": search,
        "httpx": poster(),
        "httpx, no cap": poster(limits=httpx.Limits(max_keepalive_connections=20)),
        "httpx, all kept": poster(limits=httpx.Limits(max_keepalive_connections=BURST)),
    }
    return [{name: await time_burst(call) for name, call in calls.items()} for _ in range(rounds)]


def report(title: str, rounds: list[Round]) -> None:
    print(title)
    for name in rounds[0]:
        ratio = median(each[name] / each["mempin"] for each in rounds)
        taken = median(each[name] for each in rounds) * 1000
        print(f"  {name:16}{taken:7.0f} ms{ratio:7.1f} times mempin's")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench python", description=__doc__)
    parser.add_argument("--rounds", type=int, default=7, help="after one to warm up; default: 7")
    count = max(parser.parse_args().rounds, 1) + 1
    use_peers()
    # The contenders take turns in each round, so that a busy machine slows all alike.
    with mock() as origin:
        starts = [{name: time_start(STARTS[name], origin) for name in STARTS} for _ in range(count)]
        report("Import, and for mempin a first write to a new store", starts[1:])
        bursts = asyncio.run(time_bursts(origin, count))
        report(f"{BURST} calls at once, answered after 100 ms", bursts[1:])


if __name__ == "__main__":
    main()
