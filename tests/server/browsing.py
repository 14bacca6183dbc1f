"""Using the page: a browser's requests without one, and then what a person does in a real one."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from playwright.sync_api import Locator, Page
from serving import Reply, Server, Site

ANA = ("--domain", "ana")


class Visitor:
    def __init__(self, server: Server, key: str = "") -> None:
        self.server, self.key = server, key
        self.headers = {"Accept": "text/html"} | ({"Cookie": f"mempin_key={key}"} if key else {})

    def get(self, path: str) -> Reply:
        return self.server.request("GET", path, headers=self.headers)

    def post(self, path: str, /, headers: dict[str, str] | None = None, **fields: str) -> Reply:
        sent = self.headers | ({"Origin": self.server.url} if headers is None else headers)
        return self.server.request("POST", path, urlencode(fields).encode(), headers=sent)

    def upload(self, name: str, data: bytes, query: str = "", **fields: str) -> Reply:
        fields = {"token": self.token(f"/try{query}")} | fields
        parts = [(f'"{k}"', v.encode()) for k, v in fields.items()]
        parts.append((f'"file"; filename="{name}"', data))
        head = "--edge\r\nContent-Disposition: form-data; name={}\r\n\r\n"
        body = b"".join(head.format(what).encode() + value + b"\r\n" for what, value in parts)
        sent = self.headers | {"Content-Type": "multipart/form-data; boundary=edge"}
        return self.server.request("POST", f"/import{query}", body + b"--edge--\r\n", headers=sent)

    def token(self, path: str = "/memories") -> str:
        found = re.search(r'name="token" value="(\w+)"', self.get(path).body.decode())
        assert found
        return found[1]


def signed_up(server: Server) -> Visitor:
    cookie = Visitor(server).post("/sign-up").headers["Set-Cookie"]
    return Visitor(server, cookie.split(";")[0].split("=")[1])


def follow(page: Page, name: str, role: Any = "button", within: Locator | None = None) -> None:
    with page.expect_navigation():
        (within or page).get_by_role(role, name=name, exact=True).click()


def sign_in(page: Page, key: str) -> Page:
    page.get_by_label("Your key").fill(key)
    follow(page, "Sign in")
    return page


def add(page: Page, text: str) -> None:
    page.get_by_label("New memory").fill(text)
    follow(page, "Remember")


def search(page: Page, query: str) -> None:
    page.get_by_role("searchbox").fill(query)
    follow(page, "Search")


def row(page: Page, text: str) -> Locator:
    return page.locator("li[id]").filter(has=page.get_by_text(text, exact=True)).first


def delete(page: Page, within: Locator) -> None:
    within.get_by_role("button", name="Delete", exact=True).click()
    follow(page, "Delete for good")


def listed(page: Page) -> list[str]:
    return page.locator(".memory > .content").all_text_contents()


def said(page: Page) -> str:
    return "".join(page.locator("[role=status], [role=alert]").all_text_contents())


def fill(site: Site, records: Iterable[object], *owner: str) -> None:
    file = site.folder / "records.jsonl"
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    site.run(*owner, "import", str(file))


def stored(site: Site, *owner: str) -> list[str]:
    return [memory["content"] for memory in site.run(*owner, "recent")["items"]]


def download(page: Page, name: str) -> list[Any]:
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    assert started.value.suggested_filename == "memories.jsonl"
    return [json.loads(line) for line in started.value.path().read_bytes().splitlines()]


def exported(number: int, content: str, **fields: object) -> dict[str, object]:
    """A line of an export, which alone can give a memory its past."""
    kind = "turn" if "speaker" in fields else "fact"
    when = (datetime(2026, 3, 2, 9, tzinfo=UTC) + timedelta(minutes=number)).isoformat()
    record = {"id": id_of(number), "content": content, "domain": "ana", "kind": kind}
    return {**record, "timestamp": when, **fields}


def id_of(number: int) -> str:
    return str(UUID(int=number + 1, version=4))
