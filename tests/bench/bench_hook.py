"""A prompt's hook from the start of its process to its end, beside `node -e 0`."""

import argparse
import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from conversations import facts_and_turns, questions_in, read_sets, repeated, sentences

PROGRAM = os.environ.get("MEMPIN_PROGRAM", Path(__file__).resolve().parents[2] / "build/mempin")
MEMORIES, FACTS, SESSIONS, PROMPTS = 10_000, 500, 10, 10


def timed(*words: object, given: object = None) -> tuple[float, bytes]:
    command, data = [*map(str, words)], json.dumps(given).encode()
    start = time.perf_counter()
    done = subprocess.run(command, input=data, capture_output=True, check=True)
    taken = time.perf_counter() - start
    if given and done.stderr:
        raise SystemExit(done.stderr.decode())
    return taken, done.stdout


def measure(store: Path, prompts: list[str], answers: list[str]) -> None:
    node = shutil.which("node")
    times: dict[str, list[float]] = {"SessionStart": [], "UserPromptSubmit": [], "Stop": []}
    peer, recalled = [], 0

    def send(session: int, name: str, **fields: str) -> bytes:
        event = {"session_id": f"{store.stem}{session}", "hook_event_name": name, **fields}
        taken, output = timed(PROGRAM, "hook", "codex", "--path", store, given=event)
        times[name].append(taken)
        return output

    for session in range(SESSIONS):
        send(session, "SessionStart")
        for prompt, answer in zip(prompts[session::SESSIONS][:PROMPTS], answers, strict=False):
            recalled += bool(send(session, "UserPromptSubmit", prompt=prompt))
            send(session, "Stop", last_assistant_message=answer)
            peer.append(timed(node, "-e", "0")[0])
    print(f"{store.stem}: {recalled} of {len(peer)} prompts got a block")
    for name, taken in {**times, "node -e 0": peer}.items():
        p50, p90 = median(taken), quantiles(taken, n=10)[-1]
        print(f"  {name:<18}{p50 * 1000:>8.1f}{p90 * 1000:>8.1f}{median(peer) / p50:>12.1f}")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench hook", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds <set>/<conversation>.json")
    sets = read_sets(parser.parse_args().folder)
    texts = [turn.text for turn in repeated(sentences(sets), MEMORIES)]
    memories = facts_and_turns(texts, FACTS)
    prompts = questions_in(sets)
    answers = [" ".join(texts[n : n + 10]) for n in range(0, 10 * PROMPTS, 10)]
    print(f"{'':<20}{'p50, ms':>8}{'p90':>8}{'node / this':>12}")
    with TemporaryDirectory() as folder:
        file = Path(folder, "memories.jsonl")
        file.write_text("".join(f"{json.dumps(memory)}\n" for memory in memories))
        for name, embedder in (("words", "none"), ("local", "local")):
            store = Path(folder, f"{name}.db")
            timed(PROGRAM, "--path", store, "--project=.", "--embedder", embedder, "import", file)
            measure(store, prompts, answers)


if __name__ == "__main__":
    main()
