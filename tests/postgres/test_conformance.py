"""The conformance cases of the embedded store, with `postgres` in its place."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from hosting import BUILD
from judge.adapter import Adapter, Catalog, applies_to, command_of
from judge.cases import load
from judge.trial import Trial

HOME = Path(__file__).resolve().parents[2] / "conformance"
CASES = [
    (path.stem, case)
    for path in sorted(HOME.glob("cases/*.json"))
    for case in load(path)
    if case.steps and all(c.get("backend", "local") == "local" for c in case.clients.values())
]
EMPTY_EVERY_TABLE = """
    SELECT 'DELETE FROM mempin.' || tablename FROM pg_tables
    WHERE schemaname = 'mempin' AND tablename <> 'format' \\gexec"""


def sample(adapter):
    """The first case of each file that the adapter takes."""
    return {file: (file, case) for file, case in CASES[::-1] if applies_to(adapter, case)}.values()


BINDINGS = ["node", "python", "python-cffi-async", "ruby", "mcp-stateless"]
RUNS = [("c", *each) for each in CASES] + [(b, *each) for b in BINDINGS for each in sample(b)]


@pytest.fixture(scope="module")
def adapters():
    started = {"catalog": Catalog(BUILD)}
    yield started
    running = [started.pop("catalog").adapter, *started.values()]
    assert not "".join(adapter.stop() for adapter in running)


@pytest.fixture(scope="module")
def databases(postgres):
    """One for each `path` that a case has. A folder is no store, and nor is a missing database."""
    made = {path: postgres.create_database() for path in (None, "${dir}/new/memory.db")}
    return made | {"${dir}": postgres.url("missing")}


@pytest.mark.parametrize(
    ("adapter", "file", "case"), RUNS, ids=[f"{a}: {file}: {case.name}" for a, file, case in RUNS]
)
def test_case(postgres, databases, adapters, adapter, file, case):
    clients = {}
    for name, options in case.clients.items():
        url = databases[options.get("path")]
        # What a process has learnt of an embedder goes with the URL, so each case has its own.
        own = f"{url}?application_name={id(case)}"
        clients[name] = {key: value for key, value in options.items() if key != "path"}
        clients[name] |= {"backend": "postgres", "url": own}
    for path in {options.get("path") for options in case.clients.values()} - {"${dir}"}:
        postgres.sql(databases[path], EMPTY_EVERY_TABLE)
    steps = json.loads(json.dumps(case.steps).replace('"local"', '"postgres"'))

    if adapter not in adapters:
        adapters[adapter] = Adapter(command_of(adapter, BUILD))
    Trial(replace(case, clients=clients, steps=steps), adapters[adapter], adapters["catalog"]).run()
