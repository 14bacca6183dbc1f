"""Debian's PgBouncer on loopback, in transaction mode."""

import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from hosting import until
from postgres import PASSWORD, USER, free_port, unprivileged


@contextmanager
def pgbouncer(url: str, **settings: object) -> Iterator[str]:
    """Gives the URL of the same database behind it."""
    port, behind = free_port(), urlsplit(url).port
    settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
    settings |= {"pool_mode": "transaction", "auth_type": "scram-sha-256", "auth_file": "users"}
    lines = ["[databases]", f"* = host=127.0.0.1 port={behind}", "[pgbouncer]"]
    lines += [f"{name} = {value}" for name, value in settings.items()]

    def is_listening() -> bool:
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with TemporaryDirectory(prefix="mempin-pgbouncer-") as name:
        folder = Path(name)
        (folder / "users").write_text(f'"{USER}" "{PASSWORD}"\n')
        (folder / "settings").write_text("\n".join(lines) + "\n")
        command = ["/usr/sbin/pgbouncer", "--quiet", "settings"]
        with subprocess.Popen(command, **unprivileged(folder)) as process:
            try:
                until(is_listening)
                yield url.replace(f":{behind}/", f":{port}/")
            finally:
                process.kill()
