"""What the page shows of a memory, and what its owner can do with it, in headless Chromium."""

import json
import re
import sqlite3
from contextlib import closing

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
    sign_in,
    stored,
)
from playwright.sync_api import expect

MOVED = "We moved to Porto last week, any tips?"
LIFE = [
    exported(0, "Is allergic to peanuts."),
    exported(1, "Lives in Lyon.", superseded_by=id_of(4)),
    exported(2, MOVED, speaker="user", thread="c1"),
    exported(3, "Try the market.", speaker="assistant", thread="c1"),
    exported(4, "Lives in Porto.", thread="c1", source={"id": id_of(2), "quote": "moved to Porto"}),
    exported(5, "How do I prune roses?", speaker="user", thread="c2"),
    exported(6, "Bleed the radiators. " * 40 + "The end.", kind="document", label="Boiler"),
]


@pytest.fixture
def page(site, tab):
    fill(site, LIFE)
    return sign_in(tab(site.serve().url), site.key(*ANA))


def profile(page):
    return page.locator(".profile li").all_text_contents()


def test_the_profile_comes_first_and_a_star_leads_it(site, page):
    headings = page.get_by_role("heading", level=2).all_text_contents()
    assert headings == ["Your profile", "Facts", "Chats", "Documents"]
    assert profile(page) == listed(page) == ["Lives in Porto.", "Is allergic to peanuts."]
    follow(page, "Star", within=row(page, "Is allergic to peanuts."))
    add(page, "Likes tea")
    assert profile(page) == ["Is allergic to peanuts. (starred)", "Likes tea", "Lives in Porto."]
    assert site.run("get", id_of(0))["standing"]
    follow(page, "Unstar")
    assert "standing" not in site.run("get", id_of(0))


def test_a_fact_leads_to_the_users_words_in_their_chat(site, page):
    fill(site, [exported(n, f"Later {n}", speaker="user", thread="c1") for n in range(10, 130)])
    expect(row(page, "Lives in Porto.")).to_contain_text("You said “moved to Porto”")
    follow(page, "See the chat", "link")
    expect(page.locator(".cited .content")).to_have_text(MOVED)
    expect(page.locator(".cited")).to_be_in_viewport()
    assert listed(page)[:3] == [MOVED, "Try the market.", "Later 10"]
    follow(page, "Newer", "link")
    assert listed(page)[0] == "Later 30"


def test_an_earlier_version_is_seen_and_brought_back(site, page):
    follow(page, "Show outdated", "link")
    expect(row(page, "Lives in Lyon.")).to_contain_text("Outdated")
    follow(page, "History", "link", within=row(page, "Lives in Porto."))
    assert listed(page) == ["Lives in Porto.", "Lives in Lyon."]
    follow(page, "Bring back")
    assert listed(page) == ["Lives in Lyon.", "Lives in Porto."]
    assert site.run("get", id_of(4))["superseded_by"] == id_of(1)


def test_a_chat_is_deleted_with_its_facts(site, page):
    follow(page, "Chats", "link")
    assert page.locator(".links bdi").all_text_contents() == ["How do I prune roses?", MOVED]
    delete(page, row(page, MOVED))
    assert said(page) == "The chat was deleted."
    with page.expect_navigation():
        page.locator(".links a").click()
    page.get_by_role("button", name="Delete chat").click()
    follow(page, "Delete for good")
    assert stored(site)[1:] == ["Lives in Lyon.", "Is allergic to peanuts."]


def test_documents_and_what_no_list_has_can_be_read(site, page):
    site.run(*ANA, "items", "append", "session", "An app's own")
    site.run(*ANA, "write", "In no chat", "--speaker", "user")
    follow(page, "Documents", "link")
    assert listed(page)[0].endswith("…")
    follow(page, "Read", "link")
    assert listed(page) == [LIFE[6]["content"]]
    follow(page, "Documents", "link")
    follow(page, "See it", "link")
    assert listed(page) == ["An app's own"]
    follow(page, "Chats", "link")
    follow(page, "See every message", "link")
    assert listed(page)[-1] == "In no chat"


def test_trying_a_message_shows_what_is_recalled_and_changes_nothing(site, page):
    def dump():
        with closing(sqlite3.connect(f"file:{site.store}?mode=ro", uri=True)) as store:
            return list(store.iterdump())

    def ask(message):
        page.get_by_label("Message", exact=True).fill(message)
        follow(page, "Try it")

    before = dump()
    follow(page, "Try it", "link")
    ask("Does this cake have peanuts in it?")
    assert listed(page) == ["Is allergic to peanuts."]
    expect(page.locator(".why")).to_contain_text('Matches "peanut')
    assert (len(profile(page)), "cake" in page.url) == (2, False)
    ask("Thanks!")
    expect(page.get_by_text("Nothing in particular")).to_be_visible()
    assert dump() == before


def test_files_are_imported_and_a_download_comes_back_whole(site, page):
    def upload(name, data):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        page.get_by_label("File", exact=True).set_input_files(file)
        follow(page, "Import")

    follow(page, "Your data", "link")
    saved = download(page, "Download memories")
    site.run(*ANA, "erase", "--yes")
    upload("memories.jsonl", "\n".join(map(json.dumps, saved)).encode())
    assert said(page) == "Imported 7 memories."
    follow(page, "Your data", "link")
    assert download(page, "Download memories") == saved

    table = "text,tags\r\nLikes café,food\r\n,empty\r\n".encode("windows-1252")
    upload("table.csv", table)
    assert said(page).startswith("The file was not imported. Some of its letters")
    page.get_by_label("Alphabet").select_option("Western European")
    upload("table.csv", table)
    assert (said(page), listed(page)[0]) == ("Imported 1 memory. 1 row had no text.", "Likes café")


def test_rooms_are_among_the_spaces_and_in_the_download(site, tab):
    def room(name, scope):
        made = site.run("--account", "ben", "rooms", "create", name)
        invitation = site.run(
            "--account", "ben", "rooms", "invite", made["room_id"], "--scope", scope
        )
        site.run("rooms", "join", invitation["code"])
        site.run("--account", "ben", "--domain", made["address"], "write", f"Of {name}")

    site.run("write", "Likes tea")
    room("Choir", "read")
    room("Family", "read_write")
    site.run("rooms", "archive", site.run("rooms", "create", "Old")["room_id"], "--yes")
    page = sign_in(tab(site.serve().url), site.key())
    texts = [memory["content"] for memory in download(page, "Download everything")]
    assert texts == ["Likes tea", "Of Choir", "Of Family"]

    follow(page, "Choir You can read", "link")
    assert (page.locator("h1").text_content(), listed(page)) == ("Choir", ["Of Choir"])
    assert page.locator("main").get_by_role("button").all_text_contents() == ["Search"]
    follow(page, "Spaces", "link")
    follow(page, "Family You can read and write", "link")
    add(page, "Dinner is at six")
    assert [row(page, t).get_by_role("link", name="Edit").count() for t in listed(page)] == [1, 0]
    follow(page, "Spaces", "link")
    follow(page, "Old Closed", "link")
    page.get_by_label("“erase”").fill("erase")
    follow(page, "Erase all memories")
    assert said(page) == "The memories were erased."


def test_only_connect_has_words_for_developers(site, tab):
    fill(site, LIFE)
    page = tab(site.serve().url)
    texts = [page.locator("body").inner_text()]
    sign_in(page, site.key())
    for path in (
        "domains",
        "memories",
        "memory",
        "chats",
        "documents",
        "edit",
        "try",
        "data",
        "no",
    ):
        page.goto(f"/{path}?domain=ana&id={id_of(4)}")
        texts.append(page.locator("body").inner_text())
    for path in (f"chat?id={id_of(2)}&", "memories?q=lives&", "memories?cursor=x&"):
        page.goto(f"/{path}domain=ana")
        texts.append(page.locator("body").inner_text())
    jargon = r"(?i)\b(domain|thread|turns?|supersed\w+|standing|MCP|token|metadata|backend)\b|`"
    assert re.findall(jargon, " ".join(texts)) == []
