"""A browser's requests without one."""

import re
from urllib.parse import urlencode

from serving import Reply, Server


class Visitor:
    def __init__(self, server: Server, key: str = "") -> None:
        self.server, self.key = server, key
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


def signed_up(server: Server) -> Visitor:
    cookie = Visitor(server).post("/sign-up").headers["Set-Cookie"]
    return Visitor(server, cookie.split(";")[0].split("=")[1])
