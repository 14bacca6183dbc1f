import pytest
from postgres import Postgres

pytest.register_assert_rewrite("manual", "reader")

from reader import Reader, Services  # noqa: E402


@pytest.fixture(scope="session")
def services():
    with Services() as server:
        yield server.url
        server.shutdown()


@pytest.fixture
def reader(tmp_path, services):
    return Reader(tmp_path, services)


@pytest.fixture(scope="session")
def postgres():
    with Postgres(fsync="off") as server:
        yield server


@pytest.fixture
def database(reader, postgres):
    """Gives the reader an empty database, as DATABASE_URL."""
    reader.env["DATABASE_URL"] = postgres.create_database()
