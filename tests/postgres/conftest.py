import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

# These tests repeat those of other suites on another store, with those suites' own parts.
ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / f) for f in ("conformance", "tests/model", "tests/net", "tests/server")]
pytest.register_assert_rewrite("accounts", "memories", "hosting", "test_model")

from hosting import Host  # noqa: E402
from postgres import Postgres  # noqa: E402
from proxy import Proxy  # noqa: E402


@pytest.fixture(scope="session")
def postgres():
    with Postgres(fsync="off", max_connections=200, autovacuum="off") as server:
        yield server


@pytest.fixture
def url(postgres):
    """Of an empty database."""
    url = postgres.create_database()
    yield url
    postgres.drop_database(url)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def host(url, stack):
    """Starts a process with one client, by default of the test's database."""

    def start(**options):
        return stack.enter_context(Host()).client(**{"url": url} | options)

    return start


@pytest.fixture
def proxy(url, stack):
    return stack.enter_context(Proxy(url))
