"""Runs the conformance cases on each adapter."""

import argparse
import sys
import textwrap
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from . import selftest
from .adapter import COMMANDS, USUAL, Adapter, Catalog, applies_to, command_of
from .cases import Case, Invalid, load
from .patterns import Failure
from .trial import Trial

HOME = Path(__file__).resolve().parents[1]
Job = tuple[str, selftest.Check]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="conformance/run", description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", type=Path, help="default: all of cases/")
    add("-a", "--adapter", action="append", choices=COMMANDS, help="default: all but wasm")
    add("-b", "--build", type=Path, default=HOME.parent / "build", help="default: build")
    add("-k", "--name", default="", help="only cases whose name has this text")
    add("-j", "--jobs", type=int, default=8, help="cases at once on each adapter; default: 8")
    add("-v", "--verbose", action="store_true", help="also list the cases that pass")
    arguments = parser.parse_args()
    arguments.build = arguments.build.resolve()
    if not Path(command_of("c", arguments.build)[0]).exists():
        parser.error(f"build the target conformance_adapter in {arguments.build} first")
    return arguments


class Run:
    def __init__(self, build: Path, verbose: bool) -> None:
        self._build, self._verbose = build, verbose
        self.catalog = Catalog(build)
        self.verdicts: list[bool] = []

    def report(self, name: str, problem: str = "") -> None:
        self.verdicts.append(not problem)
        if problem:
            print(f"FAIL {name}\n{textwrap.indent(problem, '     ')}\n", end="", flush=True)
        elif self._verbose:
            print(f"ok   {name}\n", end="", flush=True)

    def work(self, kind: str, jobs: deque[Job]) -> None:
        """Takes jobs until none is left. One process serves them all, unless it dies."""
        adapter = None
        while True:
            try:
                name, check = jobs.popleft()
            except IndexError:
                break
            adapter = adapter or Adapter(command_of(kind, self._build))
            try:
                check(adapter, self.catalog)
                self.report(f"[{kind}] {name}")
            except Failure as failure:
                self.report(f"[{kind}] {name}", str(failure))
                if not adapter.is_alive:
                    adapter.stop()
                    adapter = None
        if adapter and (problem := adapter.stop()):
            self.report(f"[{kind}] the adapter's exit", problem)

    def work_through(self, kind: str, jobs: list[Job], at_once: int) -> None:
        queue = deque(jobs)
        with ThreadPoolExecutor(at_once) as pool:
            for worker in [pool.submit(self.work, kind, queue) for _ in range(at_once)]:
                worker.result()


def _try_case(case: Case, adapter: Adapter, catalog: Catalog) -> None:
    Trial(case, adapter, catalog).run()


def main() -> int:
    arguments = _arguments()
    run = Run(arguments.build, arguments.verbose)
    chosen: list[tuple[str, Case]] = []
    for path in arguments.files or sorted(HOME.glob("cases/**/*.json")):
        try:
            cases = load(path if path.exists() else HOME / path)
        except Invalid as problem:
            run.report(f"{path.name} is invalid", str(problem))
            continue
        chosen += [(f"{path.name}: {c.name}", c) for c in cases if arguments.name in c.name]
    jobs: dict[str, list[Job]] = {
        kind: [(name, partial(_try_case, case)) for name, case in chosen if applies_to(kind, case)]
        for kind in arguments.adapter or USUAL
    }
    if not any(jobs.values()):
        run.report("the selection", "no case was run")

    run.work_through("c", list(selftest.checks()), arguments.jobs)
    for kind, own in jobs.items():
        run.work_through(kind, own, arguments.jobs)
    if problem_at_exit := run.catalog.adapter.stop():
        run.report("[c] the adapter's exit", problem_at_exit)
    passed, failed = run.verdicts.count(True), run.verdicts.count(False)
    print(f"conformance: {passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
