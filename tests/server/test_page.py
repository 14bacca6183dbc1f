"""The page as a person uses it, in headless Chromium."""

import asyncio
import json
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from browsing import (
    ANA,
    add,
    delete,
    download,
    exported,
    fill,
    follow,
    id_of,
    listed,
    row,
    said,
    search,
    sign_in,
    stored,
)
from mcp import Client
from playwright.sync_api import expect

MARKUP = "</textarea><img src=x onerror=\"document.title=1\"> '{{token}}' &amp; %41+ é🙂"


def recall(url, query):
    async def call():
        async with Client(url) as client:
            return (await client.call_tool("memory_read", {"query": query})).content[0].text

    # Playwright's own event loop has this thread.
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, call()).result()


def test_a_visitor_signs_up_leaves_and_comes_back(site, tab):
    server = site.serve("--signup")
    page = tab(server.url)
    follow(page, "Create my memory")
    key, url = page.locator("#key").text_content(), page.locator("#url").text_content()
    assert url == f"{server.url}/{key}/mcp"
    [cookie] = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["secure"]) == (True, "Lax", False)

    follow(page, "Memory", "link")
    add(page, "Likes tea")
    expect(page.locator(".title .count")).to_have_text("1 of 2,000 memories")
    assert "Likes tea" in recall(url, "tea")

    stranger = tab(server.url)
    follow(stranger, "Create my memory")
    follow(stranger, "Memory", "link")
    assert listed(stranger) == []

    page.get_by_role("button", name="Sign out").click()
    follow(page, "Yes, sign out")
    assert page.context.cookies() == []
    page.goto("/memories")
    assert said(page) == "Sign in with your key to go on."
    assert "not known here" in said(sign_in(page, key[:-1]))
    assert listed(sign_in(page, f" {url} ")) == ["Likes tea"]
    assert not re.search("mpk_|tea", server.stop())


def test_a_visitor_replaces_a_leaked_key_and_later_closes_the_account(site, tab):
    server = site.serve("--signup")
    page, stranger = tab(server.url), tab(server.url)
    for visitor, text in ((stranger, "Likes coffee"), (page, "Likes tea")):
        follow(visitor, "Create my memory")
        follow(visitor, "Memory", "link")
        add(visitor, text)

    def new_key():
        follow(page, "Make a new key")
        return page.locator("#key").text_content()

    def working(*keys):
        return [server.request("GET", "/api/v1/memory/stats", key=k).status == 200 for k in keys]

    follow(page, "Connect", "link")
    expect(page.get_by_text("Turn off every other key")).to_have_count(0)
    keys = [page.locator("#key").text_content(), new_key(), new_key()]
    expect(page.get_by_text("2 other keys still open this memory")).to_be_visible()
    assert working(*keys) == [True, True, True]
    follow(page, "Turn off every other key")
    assert working(*keys) == [False, False, True]
    keys.append(new_key())
    follow(page, "Memory", "link")
    expect(page.locator(".title .count")).to_have_text("1 of 2,000 memories")

    follow(page, "Your data", "link")
    page.get_by_label("“close”").fill("erase")
    follow(page, "Close account")
    assert working(*keys) == [False, False, True, True]
    page.get_by_label("“close”").fill("Close")
    follow(page, "Close account")
    assert (said(page).startswith("Your account is closed"), page.context.cookies()) == (True, [])
    assert working(*keys) == [False] * 4
    [left] = site.run("keys", "list")["keys"]
    assert (left["revoked"], stored(site, "--account", left["account"])) == (
        False,
        ["Likes coffee"],
    )
    assert b"Likes tea" not in b"".join(f.read_bytes() for f in site.folder.glob("store.db*"))


def test_each_clients_set_up_is_copied(site, tab):
    key, server = site.key("--domain", "ana"), site.serve()
    page, url = sign_in(tab(server.url), key), f"{server.url}/{key}/mcp"
    follow(page, "Connect", "link")

    def copy(label, client=None):
        if client:
            page.locator("summary", has_text=client).click()
        button = page.get_by_label(f"Copy {label}")
        button.click()
        expect(button).to_have_text("Copied")
        return page.evaluate("navigator.clipboard.readText()")

    def config(client):
        return json.loads(copy(f"set-up for {client}", client))

    assert (copy("personal URL"), copy("key")) == (url, key)
    assert shlex.split(copy("set-up for Claude Code"))[-4:] == [
        "--transport",
        "http",
        "mempin",
        url,
    ]
    assert config("Claude Desktop")["mcpServers"]["mempin"]["args"][-1] == url
    assert config("Cursor") == {"mcpServers": {"mempin": {"url": url}}}
    assert config("VS Code") == {"servers": {"mempin": {"type": "http", "url": url}}}
    assert copy("URL for SSE", "Another client") == f"{server.url}/{key}/sse"


def test_everything_works_with_no_script(site, tab):
    site.run("--domain", "ben", "write", "Likes coffee")
    page = sign_in(tab(site.serve().url, java_script_enabled=False), site.key(*ANA))
    for text in ("Likes tea", "Cycles to work", "Likes tea"):
        add(page, text)
    assert said(page) == "That was already remembered."
    assert listed(page) == ["Cycles to work", "Likes tea"]
    assert re.fullmatch(r"\d+ [A-Z]\w\w \d{4}", page.locator("time").first.text_content())

    search(page, "likes")
    follow(page, "Edit", "link")
    page.get_by_label("Text").fill("Cycles to work")
    follow(page, "Save")
    assert said(page) == "Another memory already says exactly that."
    assert page.get_by_label("Text").input_value() == "Cycles to work"
    page.get_by_label("Text").fill("Likes green tea")
    follow(page, "Save")
    assert listed(page) == ["Likes green tea"]
    delete(page, row(page, "Likes green tea"))
    assert (said(page), stored(site, *ANA)) == ("Deleted.", ["Cycles to work"])

    follow(page, "Memory", "link")
    follow(page, "Star")
    expect(page.locator(".profile .starred")).to_contain_text("Cycles to work")

    follow(page, "Your data", "link")
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "MEMORY.md", "mimeType": "text/plain", "buffer": b"- Cycles to work"}
    )
    follow(page, "Import")
    assert said(page) == "Imported 0 memories. 1 was here already."
    follow(page, "Your data", "link")
    page.get_by_label("“erase”").fill("no")
    follow(page, "Erase all memories")
    assert stored(site, *ANA) == ["Cycles to work"]
    page.get_by_label("“erase”").fill("Erase")
    follow(page, "Erase all memories")
    assert (said(page), stored(site)) == ("The memories were erased.", ["Likes coffee"])


def test_everything_works_by_keyboard(site, tab):
    page = tab(site.serve("--signup").url)

    def reach(name):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("(e = document.activeElement).ariaLabel ?? e.textContent") == name:
                return
        pytest.fail(f"Tab never reaches {name}")

    def leave_with(keys):
        with page.expect_navigation():
            page.keyboard.press(keys)

    for name in ("Create my memory", "Memory"):
        reach(name)
        leave_with("Enter")
    reach("New memory")
    page.keyboard.type("tea")
    leave_with("Control+Enter")
    reach("Edit")
    leave_with("Enter")
    expect(page.get_by_label("Text")).to_be_focused()
    page.keyboard.press("Home")
    page.keyboard.type("Likes ")
    leave_with("Control+Enter")
    assert listed(page) == ["Likes tea"]

    reach("Delete")
    page.keyboard.press("Enter")
    reach("Delete for good")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Delete for good")).to_be_hidden()
    page.keyboard.press("Enter")
    reach("Delete for good")
    leave_with("Enter")
    assert listed(page) == []


def test_text_stays_text_wherever_it_is_shown(site, tab):
    text, fields = f"\n  {MARKUP}\n\nend ", ("content", "domain", "label", "speaker", "author")
    fill(site, [exported(0, thread=MARKUP, concepts=[MARKUP], **dict.fromkeys(fields, MARKUP))])
    page = sign_in(tab(site.serve().url), site.key())

    def shown():
        assert page.locator("main img").count() == 0
        return page.locator("main").text_content().count(MARKUP)

    assert shown() == 1
    with page.expect_navigation():
        page.locator(".links a").click()
    assert shown() == 2  # The space's name, and the message that stands for its chat.
    with page.expect_navigation():
        page.locator(".links a").click()
    assert shown() == 8
    page.go_back()
    search(page, MARKUP)
    assert (shown(), page.get_by_role("searchbox").input_value()) == (8, MARKUP)
    follow(page, "Edit", "link")
    page.get_by_label("Text").fill(text)
    follow(page, "Save")
    assert listed(page) == stored(site, "--domain", MARKUP) == [text]
    follow(page, "Edit", "link")
    assert page.get_by_label("Text").input_value() == text
    follow(page, "Your data", "link")
    assert shown() == 2
    follow(page, "Try it", "link")
    page.get_by_label("Message").fill(MARKUP)
    follow(page, "Try it")
    assert shown()


def test_a_full_memory_gives_the_text_back(site, tab):
    page = sign_in(tab(site.serve().url), site.key("--domain", "ana", "--max-memories", "1"))
    add(page, "First")
    add(page, "Second")
    assert said(page) == "Your memory is full. Delete something to make room."
    assert page.get_by_label("Text").input_value() == "Second"


def test_a_key_that_is_not_confined_works_in_one_domain_at_a_time(site, tab):
    site.run("--domain", "ana", "write", "Likes tea")
    site.run("--account", "other", "--domain", "zoe", "write", "Likes milk")
    page = sign_in(tab(site.serve().url), site.key())
    assert page.locator(".links a").all_text_contents() == ["ana 1 memory"]
    page.get_by_label("Name of a space").fill("ben & co")
    follow(page, "Open")
    add(page, "Likes coffee")
    search(page, "likes")
    assert listed(page) == stored(site, "--domain", "ben & co") == ["Likes coffee"]

    follow(page, "Spaces", "link")
    assert {memory["domain"] for memory in download(page, "Download everything")} == {
        "ana",
        "ben & co",
    }
    follow(page, "Your data", "link")
    assert [memory["content"] for memory in download(page, "Download")] == ["Likes coffee"]
    page.get_by_label("“erase”").fill("erase")
    follow(page, "Erase all memories")
    assert stored(site) == ["Likes tea"]


def test_over_https_the_cookie_is_secure_and_this_hosts_alone(site, tab):
    cert, key = str(site.folder / "cert.pem"), str(site.folder / "key.pem")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run(
        ["openssl", *request.split(), "-out", cert, "-keyout", key], check=True, capture_output=True
    )
    server = site.serve("--signup", "--tls-cert", cert, "--tls-key", key)
    page = tab(server.url, ignore_https_errors=True)
    follow(page, "Create my memory")
    expect(page.locator("#url")).to_contain_text("https://")
    assert [(c["name"], c["secure"]) for c in page.context.cookies()] == [
        ("__Host-mempin_key", True)
    ]


# The lowest WCAG contrast of any visible text against what is behind it.
CONTRAST = """() => {
  const light = (color) => color.match(/[\\d.]+/g).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (e, color = getComputedStyle(e).backgroundColor) =>
    color.endsWith(', 0)') ? behind(e.parentElement) : color;
  return Math.min(...[...document.querySelectorAll('body *')]
    .filter((e) => e.checkVisibility() && e.textContent.trim())
    .map((e) => light(getComputedStyle(e).color) / light(behind(e)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


def test_each_view_fits_a_small_phone_and_is_legible_in_both_schemes(site, tab):
    domain = "d" * 100
    long = {"concepts": ["c" * 200], "domain": domain, "thread": "t"}
    source = {"id": id_of(0), "quote": "w" * 200}
    fill(
        site,
        [
            exported(0, "w" * 5000, speaker="user", **long),
            exported(1, "o" * 200, superseded_by=id_of(2), **long),
            exported(2, "w" * 200, standing=True, source=source, **long),
            exported(3, "d" * 5000, kind="document", **long),
        ],
    )
    page = tab(site.serve("--signup").url, viewport={"width": 320, "height": 568})

    def check():
        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(CONTRAST) >= 4.5, (page.url, scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, page.url

    sign_in(page, "wrong")
    check()
    sign_in(page, site.key())
    paths = "domains memories memory chats documents edit try connect data personal-url nothing"
    for path in paths.split():
        page.goto(f"/{path}?domain={domain}&id={id_of(2)}")
        check()
    page.goto(f"/chat?domain={domain}&id={id_of(0)}")
    page.get_by_role("button", name="Delete chat").click()
    check()
