"""The page as a person uses it, in headless Chromium."""

import asyncio
import json
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from headless import chromium
from mcp import Client
from playwright.sync_api import expect

MARKUP = "</textarea><img src=x onerror=\"document.title=1\"> '{{token}}' &amp; %41+ é🙂"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def tab(browser):
    """Opens a page in a profile of its own. Each must stay on its server and leak no key."""
    contexts, faults = [], []

    def open_tab(url, **options):
        def check_request(request):
            referer = request.headers.get("referer", f"{url}/")
            if "mpk_" in request.url or not request.url.startswith(url) or referer != f"{url}/":
                faults.append((request.url, referer))

        contexts.append(browser.new_context(base_url=url, **options))
        contexts[-1].grant_permissions(["clipboard-read", "clipboard-write"])
        page = contexts[-1].new_page()
        page.on("request", check_request)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        page.goto("/")
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []


def follow(page, name, role="button", within=None):
    with page.expect_navigation():
        (within or page).get_by_role(role, name=name, exact=True).click()


def sign_in(page, key):
    page.get_by_label("Your key").fill(key)
    follow(page, "Sign in")
    return page


def add(page, text):
    page.get_by_label("New memory").fill(text)
    follow(page, "Remember")


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    follow(page, "Search")


def delete_first(page):
    page.locator(".actions summary").first.click()
    follow(page, "Delete for good")


def listed(page):
    return page.locator(".content").all_text_contents()


def said(page):
    return page.locator("[role=status], [role=alert]").text_content()


def fill(site, records, *owner):
    file = site.folder / "records.jsonl"
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    site.run(*owner, "import", str(file))


def stored(site, *owner):
    return [memory["content"] for memory in site.run(*owner, "recent")["items"]]


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    assert started.value.suggested_filename == "memories.jsonl"
    return [json.loads(line) for line in started.value.path().read_bytes().splitlines()]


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

    follow(page, "Memories", "link")
    add(page, "Likes tea")
    expect(page.locator(".count")).to_have_text("1 of 2,000 memories")
    assert "Likes tea" in recall(url, "tea")

    stranger = tab(server.url)
    follow(stranger, "Create my memory")
    follow(stranger, "Memories", "link")
    assert listed(stranger) == []

    follow(page, "Sign out")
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
        follow(visitor, "Memories", "link")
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
    follow(page, "Memories", "link")
    expect(page.locator(".count")).to_have_text("1 of 2,000 memories")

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
    ana = ("--domain", "ana")
    site.run("--domain", "ben", "write", "Likes coffee")
    page = sign_in(tab(site.serve().url, java_script_enabled=False), site.key(*ana))
    for text in ("Likes tea", "Cycles to work", "Likes tea"):
        add(page, text)
    assert said(page) == "That was already remembered."
    assert listed(page) == ["Cycles to work", "Likes tea"]
    assert re.fullmatch(r"\d+ [A-Z]\w\w \d{4}", page.locator("time").first.text_content())

    search(page, "likes")
    follow(page, "Edit", "link")
    page.get_by_label("Memory").fill("Cycles to work")
    follow(page, "Save")
    assert said(page) == "Another memory already says exactly that."
    assert page.get_by_label("Memory").input_value() == "Cycles to work"
    page.get_by_label("Memory").fill("Likes green tea")
    follow(page, "Save")
    assert listed(page) == ["Likes green tea"]
    delete_first(page)
    assert (said(page), stored(site, *ana)) == ("Deleted.", ["Cycles to work"])

    follow(page, "Your data", "link")
    page.get_by_label("“erase”").fill("no")
    follow(page, "Erase everything")
    assert stored(site, *ana) == ["Cycles to work"]
    page.get_by_label("“erase”").fill("Erase")
    follow(page, "Erase everything")
    assert (said(page), stored(site)) == ("Everything was erased.", ["Likes coffee"])


def test_everything_works_by_keyboard(site, tab):
    page = tab(site.serve("--signup").url)

    def reach(name):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.evaluate("(e = document.activeElement).ariaLabel ?? e.textContent") == name:
                return
        pytest.fail(f"Tab never reaches {name}")

    def leave_with(keys):
        with page.expect_navigation():
            page.keyboard.press(keys)

    for name in ("Create my memory", "Memories"):
        reach(name)
        leave_with("Enter")
    reach("New memory")
    page.keyboard.type("tea")
    leave_with("Control+Enter")
    reach("Edit")
    leave_with("Enter")
    expect(page.get_by_label("Memory")).to_be_focused()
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
    fill(site, [{**dict.fromkeys(fields, MARKUP), "concepts": [MARKUP]}])
    page = sign_in(tab(site.serve().url), site.key())

    def shown():
        assert page.locator("main img").count() == 0
        return page.locator("main").text_content().count(MARKUP)

    assert shown() == 1
    with page.expect_navigation():
        page.locator(".domains a").click()
    assert shown() == 6
    search(page, MARKUP)
    assert (shown(), page.get_by_role("searchbox").input_value()) == (7, MARKUP)
    follow(page, "Edit", "link")
    page.get_by_label("Memory").fill(text)
    follow(page, "Save")
    assert listed(page) == stored(site, "--domain", MARKUP) == [text]
    follow(page, "Edit", "link")
    assert page.get_by_label("Memory").input_value() == text
    follow(page, "Your data", "link")
    assert shown() == 2


def test_a_long_list_is_paged_and_downloaded_whole(site, tab):
    texts = [f"Fact {n}" for n in range(260)]
    fill(site, [{"content": t, "timestamp": 1.7e9 + n} for n, t in enumerate(texts)])
    page = sign_in(tab(site.serve().url), site.key("--domain", "general"))
    newest = texts[::-1]
    assert listed(page) == newest[:25]
    follow(page, "Older", "link")
    delete_first(page)
    assert listed(page) == newest[26:51]
    follow(page, "Newest", "link")
    assert listed(page) == newest[:25]
    search(page, "fact")
    expect(page.locator(".found")).to_contain_text("The best 50 memories for “fact”")

    follow(page, "Your data", "link")
    texts.remove(newest[25])
    assert [memory["content"] for memory in download(page, "Download memories")] == texts


def test_a_replaced_memory_is_shown_as_such(site, tab):
    old = site.run("write", "Lives in Oslo")["id"]
    site.run("call", "memory_write", json.dumps({"content": "Lives in Porto", "supersedes": [old]}))
    page = sign_in(tab(site.serve().url), site.key("--domain", "general"))
    assert listed(page) == ["Lives in Porto", "Lives in Oslo"]
    expect(page.locator("li", has_text="replaced by")).to_contain_text("Oslo")


def test_a_full_memory_gives_the_text_back(site, tab):
    page = sign_in(tab(site.serve().url), site.key("--domain", "ana", "--max-memories", "1"))
    add(page, "First")
    add(page, "Second")
    assert said(page) == "Your memory is full. Delete something to make room."
    assert page.get_by_label("Memory").input_value() == "Second"


def test_a_key_that_is_not_confined_works_in_one_domain_at_a_time(site, tab):
    site.run("--domain", "ana", "write", "Likes tea")
    site.run("--account", "other", "--domain", "zoe", "write", "Likes milk")
    page = sign_in(tab(site.serve().url), site.key())
    assert page.locator(".domains a").all_text_contents() == ["ana 1 memory"]
    page.get_by_label("Domain").fill("ben & co")
    follow(page, "Open")
    add(page, "Likes coffee")
    search(page, "likes")
    assert listed(page) == stored(site, "--domain", "ben & co") == ["Likes coffee"]

    follow(page, "Domains", "link")
    assert {memory["domain"] for memory in download(page, "Download all")} == {"ana", "ben & co"}
    follow(page, "Your data", "link")
    assert [memory["content"] for memory in download(page, "Download")] == ["Likes coffee"]
    page.get_by_label("“erase”").fill("erase")
    follow(page, "Erase everything")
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
    fill(site, [{"content": "w" * 5000, "concepts": ["c" * 200], "domain": domain}])
    [memory] = site.run("recent")["items"]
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
    for path in ("domains", "memories", "edit", "connect", "data", "nothing"):
        page.goto(f"/{path}?domain={domain}&id={memory['id']}&done=saved")
        check()
