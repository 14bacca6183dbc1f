"""The time of a search by meaning, beside NumPy's product of a float32 matrix and a vector."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from conversations import Turn
from engines import Mempin

ROUNDS = 100


def timed(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return (process_time() - start) * 1000


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Read on import. Idle threads would spin.
    import numpy as np

    parser = argparse.ArgumentParser("scripts/bench vectors", description=__doc__)
    parser.add_argument("--memories", type=int, default=50_000, help="default: %(default)s")
    parser.add_argument("--dimensions", type=int, default=384, help="default: %(default)s")
    args = parser.parse_args()
    random = np.random.default_rng(1)
    matrix = random.integers(-127, 128, (args.memories, args.dimensions))
    floats = matrix.astype(np.float32)

    def embed(texts: list[str]) -> list[list[float]]:
        return [matrix[int(text) if text.isdigit() else 0].tolist() for text in texts]

    with TemporaryDirectory() as folder:
        store = Mempin(Path(folder, "store.db"), embed, embedder={"host": True, "model": "random"})
        store.add(0, [Turn(str(n), None, str(n), None) for n in range(args.memories)])
        if store.search(0, "first") != ["0"]:
            raise SystemExit("the search did not find the query's own vector")

        def search_after_write(number: int) -> float:
            store.write(0, Turn("", "user", str(number % args.memories), None))
            return timed(lambda: store.search(0, "first"))

        times = [
            (
                timed(lambda: np.argpartition(floats @ floats[0], -10)),
                timed(lambda: store.search(0, "first")),
                search_after_write(number),
            )
            for number in range(1, ROUNDS + 1)
        ]
        store.close()
    peer, own, after_write = map(median, zip(*times, strict=True))
    print(f"{args.memories:,} vectors of {args.dimensions}, CPU time at p50")
    print(f"NumPy {peer:.2f} ms, mempin {own:.2f} ms, NumPy / mempin {peer / own:.2f}")
    print(f"After a write {after_write:.2f} ms, NumPy / mempin {peer / after_write:.2f}")


if __name__ == "__main__":
    main()
