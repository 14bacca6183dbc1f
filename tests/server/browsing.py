"""Debian's Chromium, kept to loopback, and a browser's requests without one."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import Browser, sync_playwright
from serving import Reply, Server

# No name resolves and no proxy is asked, so the browser's own services reach nothing.
OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--no-pings",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium")
    assert program, "install Debian's chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


class Visitor:
    def __init__(self, server: Server, key: str = "") -> None:
        self.server = server
        self.headers = {"Accept": "text/html"} | ({"Cookie": f"mempin_key={key}"} if key else {})

    def get(self, path: str) -> Reply:
        return self.server.request("GET", path, headers=self.headers)

    def post(self, path: str, headers: dict[str, str] | None = None, **fields: str) -> Reply:
        sent = self.headers | ({"Origin": self.server.url} if headers is None else headers)
        return self.server.request("POST", path, urlencode(fields).encode(), headers=sent)

    def token(self, path: str = "/memories") -> str:
        found = re.search(r'name="token" value="(\w+)"', self.get(path).body.decode())
        assert found
        return found[1]
