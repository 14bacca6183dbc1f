"""Debian's PostgreSQL on loopback, with a data folder of its own."""

import atexit
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

USER = "mempin"
PASSWORD = "s3cret-of-the-database"


def program(name: str) -> str:
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(found[-1]) if found else name


def psql(url: str) -> list[str]:
    return [program("psql"), "-XqAt", "--set=ON_ERROR_STOP=1", "--dbname", url]


def free_port() -> int:
    """Held without listening, so that it goes to no other suite, and a server can still take it."""
    holder = socket.socket()
    atexit.register(holder.close)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return int(holder.getsockname()[1])


def unprivileged(folder: Path) -> dict[str, Any]:
    """What `subprocess` needs to run a server in `folder`, since none will run as root."""
    if os.geteuid() != 0:
        return {"cwd": folder}
    shutil.chown(folder, "postgres")
    return {"cwd": folder, "user": "postgres", "group": "postgres", "extra_groups": []}


class Postgres:
    """`settings` are those of postgresql.conf. Given a `primary`, it is a streaming standby."""

    def __init__(self, primary: "Postgres | None" = None, **settings: object) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="mempin-postgres-"))
        self.port = free_port()
        self.log = self.folder / "log"
        self.settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            **settings,
        }
        self.launcher: list[str] = []  # For the next start. It must end by becoming the server.
        self._names = (f"store_{number}" for number in itertools.count())
        (self.folder / "password").write_text(PASSWORD)
        options = ["--no-sync", "--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8"]
        command = [program("initdb"), *options, "--locale=C.UTF-8", f"--username={USER}", "data"]
        if primary:
            options = ["--no-sync", "--checkpoint=fast", "--write-recovery-conf", "--pgdata=data"]
            command = [program("pg_basebackup"), *options, "--dbname", primary.url("postgres")]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **unprivileged(self.folder))
        self.start()

    def start(self) -> None:
        settings = [f"--{name}={value}" for name, value in self.settings.items()]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.launcher, program("postgres"), "-D", "data", *settings],
                stdout=log,
                stderr=log,
                **unprivileged(self.folder),
            )
        probe = [program("pg_isready"), "--quiet", "--dbname", self.url("postgres")]
        while subprocess.run(probe, check=False).returncode != 0:
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.02)

    def stop(self, *, crash: bool = False) -> None:
        """A crash writes nothing more, and the next start recovers from the log."""
        self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self.process.wait()

    def reconfigure(self, name: str, value: str) -> None:
        url = self.url("postgres")
        self.sql(url, f"ALTER SYSTEM SET {name} = '{value}'; SELECT pg_reload_conf()")
        while self.sql(url, f"SHOW {name}") != value:
            time.sleep(0.01)

    def promote(self) -> None:
        assert self.sql(self.url("postgres"), "SELECT pg_promote()") == "t"

    def url(self, database: str, port: int | None = None) -> str:
        return f"postgres://{USER}:{PASSWORD}@127.0.0.1:{port or self.port}/{database}"

    def sql(self, url: str, statements: str) -> str:
        """Gives the rows, one to a line, with | between their columns."""
        done = subprocess.run(
            psql(url), input=statements, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def create_database(self, options: str = "") -> str:
        """Gives the URL of a new, empty one."""
        name = next(self._names)
        self.sql(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def drop_database(self, url: str) -> None:
        self.sql(self.url("postgres"), f"DROP DATABASE {url.rpartition('/')[2]} (FORCE)")

    def sessions(self, url: str, condition: str = "true") -> int:
        """How many of mempin's connections to that database meet a condition."""
        ours = "datname = current_database() AND application_name = 'mempin'"
        return int(
            self.sql(url, f"SELECT count(*) FROM pg_stat_activity WHERE {ours} AND {condition}")
        )

    @contextmanager
    def holding(self, url: str, statement: str) -> Iterator[None]:
        """Keeps the statement's transaction open meanwhile, and then commits it."""
        pipe = subprocess.PIPE
        with subprocess.Popen(psql(url), stdin=pipe, stdout=pipe, text=True) as session:
            assert session.stdin
            assert session.stdout
            print(f"BEGIN; {statement}; SELECT 'held';", file=session.stdin, flush=True)
            assert "held\n" in session.stdout
            yield
            session.communicate("COMMIT;")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(crash=True)
        shutil.rmtree(self.folder)
