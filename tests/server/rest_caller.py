"""A plain client of the REST API."""

from dataclasses import dataclass
from typing import Any

from serving import Reply, Server, Site


@dataclass
class Caller:
    """The holder of a key. Routes are written "METHOD /path", without the prefix."""

    server: Server
    key: str

    def send(self, route: str, body: object = None) -> Reply:
        method, path = route.split(" ")
        return self.server.request(method, "/api/v1" + path, body, headers={"X-Api-Key": self.key})

    def __call__(self, route: str, body: object = None) -> Any:
        reply = self.send(route, body)
        assert reply.status == 200, reply.body
        return reply.json

    def refusal(self, route: str, body: object = None) -> str:
        """The status, the code and the message, as one line."""
        reply = self.send(route, body)
        assert reply.json.keys() == {"code", "message", "requestId", "retryable", "details"}
        return f"{reply.status} {reply.json['code']} {reply.json['message']}"

    def write(self, content: str, **fields: object) -> str:
        return str(self("POST /memory/write", {"content": content, **fields})["atom_id"])

    def read(self, query: str, **fields: object) -> list[str]:
        return contents(self("POST /memory/read", {"query": query, **fields}))

    def recent(self, **fields: object) -> list[str]:
        return contents(self("POST /memory/recent", fields))


def contents(answer: Any) -> list[str]:
    return [item["content"] for item in answer["items"]]


def callers(site: Site, *accounts: str) -> list[Caller]:
    keys = [site.key("--account", account) for account in accounts]
    server = site.serve()
    return [Caller(server, key) for key in keys]
