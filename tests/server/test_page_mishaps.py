"""Long lists, second tabs, double clicks, lapsed sign-ins and far time zones, in Chromium."""

import re
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest
from browsing import (
    ANA,
    Visitor,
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
from playwright.sync_api import expect

PHONE = {"width": 320, "height": 568}
DAY = 24 * 60 * 60


def as_ana(site, tab, records, **options):
    fill(site, records)
    return sign_in(tab(site.serve().url, **options), site.key(*ANA))


def as_newcomer(site, tab, **options):
    page = tab(site.serve("--signup").url, **options)
    follow(page, "Create my memory")
    return page


def facts(count):
    return [exported(n, f"Fact {n}") for n in range(count)]


def save(page, text, button="Save"):
    page.locator("#content").fill(text)
    follow(page, button)


def second_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    return other


def working_keys(site):
    return [key for key in site.run("keys", "list")["keys"] if not key["revoked"]]


@pytest.mark.parametrize("has_script", [True, False])
def test_a_change_comes_back_to_the_same_place(site, tab, has_script):
    page = as_ana(site, tab, facts(60), java_script_enabled=has_script)
    follow(page, "Older", "link")
    here = page.locator("#row-15")
    here.scroll_into_view_if_needed()
    height = here.bounding_box()["y"]

    def check(text):
        expect(here.locator(".content")).to_have_text(text)
        expect(here).to_be_in_viewport()
        assert not has_script or here.bounding_box()["y"] == pytest.approx(height, abs=2)

    follow(page, "Edit", "link", within=here)
    follow(page, "Cancel", "link")
    check("Fact 19")
    follow(page, "Edit", "link", within=here)
    save(page, "Changed")
    check("Changed")
    expect(page.get_by_role("status")).to_be_in_viewport()
    follow(page, "Star", within=here)
    check("Changed")
    delete(page, here)
    check("Fact 18")


def test_a_word_can_be_taken_out_of_the_title_and_tags_too(site, tab):
    memory = exported(0, "Sees Zoltan", label="Zoltan", concepts=["Zoltan", "tea, hot"])
    page = as_ana(site, tab, [memory])
    follow(page, "Edit", "link")
    assert page.get_by_label("Tags").input_value() == "Zoltan\ntea, hot"
    page.get_by_label("Title").fill(" ")
    page.get_by_label("Tags").fill("tea, hot \n\n")
    save(page, "Sees a friend")
    search(page, "Zoltan")
    assert listed(page) == site.run("search", "Zoltan")["items"] == []
    assert site.run("get", id_of(0))["concepts"] == ["tea, hot"]


def test_an_outdated_memory_cannot_be_edited(site, tab):
    page = as_ana(site, tab, [exported(0, "Lives in Oslo")])
    follow(page, "Edit", "link")
    site.run(*ANA, "write", "Lives in Porto", "--supersedes", id_of(0))
    late = second_tab(page)
    assert said(late).startswith("That version is outdated")
    expect(row(late, "Lives in Oslo").get_by_role("link", name="Edit")).to_have_count(0)

    save(page, "Grew up in Oslo")
    assert "became outdated while you were editing" in said(page)
    follow(page, "Save")
    assert listed(page) == ["Grew up in Oslo", "Lives in Porto"]
    assert site.run("get", id_of(0))["content"] == "Lives in Oslo"


def test_the_second_of_two_edits_is_shown_the_first(site, tab):
    page = as_ana(site, tab, [exported(0, "Likes tea")])
    follow(page, "Edit", "link")
    second, third = second_tab(page), second_tab(page)
    save(page, "Likes green tea")
    save(second, "Likes black tea")
    assert "was changed while you were editing" in said(second)
    expect(second.locator(".rival")).to_contain_text("Likes green tea")
    assert stored(site) == ["Likes green tea"]
    follow(second, "Save mine instead")
    assert stored(site) == ["Likes black tea"]

    delete(second, row(second, "Likes black tea"))
    save(third, "Likes mint tea")
    assert "was deleted while you were editing" in said(third)
    follow(third, "Save")
    assert stored(site) == ["Likes mint tea"]


def test_a_newcomer_is_not_locked_out_by_signing_out_or_by_time(site, tab):
    page = as_newcomer(site, tab)
    [cookie] = page.context.cookies()
    page.context.add_cookies([cookie | {"expires": time.time() + DAY}])
    follow(page, "Memory", "link")
    assert page.context.cookies()[0]["expires"] > time.time() + 29 * DAY

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("dialog")).to_contain_text("the only way back in")
    follow(page, "Show my key", "link")
    expect(page.locator("#key")).to_have_text(cookie["value"])


def test_a_draft_outlasts_the_sign_in(site, tab):
    page = as_ana(site, tab, [exported(0, "Likes tea")], java_script_enabled=False)
    long = "Écrit un roman. " * 500 + "Fin."
    page.context.clear_cookies()
    add(page, long)
    sign_in(page, "wrong")
    sign_in(page, site.key(*ANA))
    follow(page, "Save")
    assert stored(site) == [long, "Likes tea"]

    follow(page, "Edit", "link", within=row(page, "Likes tea"))
    site.run("keys", "revoke", working_keys(site)[-1]["id"])
    page.get_by_label("Title").fill("Drinks")
    save(page, "Likes green tea")
    sign_in(page, site.key(*ANA))

    [cookie] = page.context.cookies()  # And now another tab signs in with another key.
    page.context.add_cookies([cookie | {"value": site.key(*ANA)}])
    follow(page, "Save")
    assert "out of date" in said(page)
    follow(page, "Save")
    memory = site.run("get", id_of(0))
    assert (memory["content"], memory["label"]) == ("Likes green tea", "Drinks")


@contextmanager
def slow_store(site):
    with closing(sqlite3.connect(site.store, isolation_level=None, timeout=60)) as store:
        store.execute("BEGIN IMMEDIATE")
        yield
        store.execute("ROLLBACK")


def test_a_double_click_acts_once(site, tab):
    page = tab(site.serve("--signup").url, java_script_enabled=False)

    def twice(name):
        """The store holds the first request up until the second has been sent."""
        button = page.get_by_role("button", name=name, exact=True)
        button.scroll_into_view_if_needed()
        box = button.bounding_box()
        with page.expect_event("load"), slow_store(site):
            for _ in range(2):
                with page.expect_request(lambda request: request.method == "POST"):
                    page.mouse.click(box["x"] + 9, box["y"] + 9)
                page.request.get("/api/v1/health/live")

    twice("Create my memory")
    assert (len(working_keys(site)), said(page).startswith("Your memory is ready")) == (1, True)
    twice("Make a new key")
    assert (len(working_keys(site)), said(page).startswith("This is your new key")) == (2, True)
    follow(page, "Memory", "link")
    page.get_by_label("New memory").fill("Likes tea")
    twice("Remember")
    assert said(page) == "Remembered."
    page.get_by_role("button", name="Delete", exact=True).click()
    twice("Delete for good")
    assert said(page) == "Deleted."


def test_a_form_whose_answer_was_lost_gets_that_answer_again(site, tab):
    page = tab(site.serve("--signup").url)

    def twice(name):
        with page.expect_request(lambda request: request.method == "POST") as first:
            follow(page, name)
        notice, request = said(page), first.value
        headers = {"Cookie": request.header_value("cookie") or "", "Origin": site.servers[0].url}
        path = request.url.removeprefix(site.servers[0].url)
        again = site.servers[0].request("POST", path, request.post_data_buffer, headers=headers)
        assert again.headers.get_all("Set-Cookie") == request.response().header_values("set-cookie")
        return notice

    twice("Create my memory")
    twice("Make a new key")
    assert len(working_keys(site)) == 2
    follow(page, "Your data", "link")
    page.get_by_label("“close”").fill("close")
    assert twice("Close account").startswith("Your account is closed")


def test_an_older_key_cannot_turn_off_a_newer_one(site, tab):
    old = as_newcomer(site, tab)
    follow(old, "Make a new key")
    key = old.locator("#key").text_content()
    new = sign_in(tab(site.servers[0].url), key)
    follow(new, "Connect", "link")
    follow(new, "Make a new key")

    follow(old, "Turn off every other key")
    assert said(old).startswith("A newer key has replaced this one")
    follow(old, "Connect", "link")
    assert old.locator("main form").count() == 0
    visitor = Visitor(site.servers[0], key)
    for path in ("/new-key", "/close"):
        assert visitor.post(path, token=visitor.token(), confirm="close").status == 403
    assert len(working_keys(site)) == 3
    follow(new, "Turn off every other key")
    assert len(working_keys(site)) == 1


def test_a_notice_is_shown_once(site, tab):
    page = as_newcomer(site, tab)

    def is_shown_once():
        before = said(page)
        page.reload()
        return before and not said(page)

    assert is_shown_once()
    follow(page, "Memory", "link")
    add(page, "Likes tea")
    assert is_shown_once()
    delete(page, row(page, "Likes tea"))
    assert is_shown_once()


def test_on_a_phone_the_question_is_in_view(site, tab):
    page = as_ana(site, tab, facts(20), viewport=PHONE, is_mobile=True, has_touch=True)
    button = page.locator("#row-9").get_by_role("button", name="Delete", exact=True)
    for edge in ("start", "end"):
        button.evaluate("(button, block) => button.scrollIntoView({ block })", edge)
        button.tap()
        expect(page.get_by_role("dialog")).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("dialog")).to_contain_text("Fact 10")
        page.get_by_role("button", name="Keep it").tap()
    assert len(stored(site)) == 20


def test_a_search_finds_the_start_of_a_word_and_counts_every_match(site, tab):
    chat = ["What grows here?", "Plant a Pomegranate.", "Thank you."]
    turns = [exported(300 + n, text, speaker="user", thread="c") for n, text in enumerate(chat)]
    page = as_ana(site, tab, facts(300) + turns)
    for query in ("pomeg", "pomegranate"):
        search(page, query)
        expect(page.locator(".found")).to_contain_text(f"1 match for “{query}”")
        assert listed(page) == ["Plant a Pomegranate."]
    search(page, "pomegranates")
    expect(page.locator(".found")).to_contain_text(
        "No match for “pomegranates”. These come closest"
    )

    search(page, "fac")
    expect(page.locator(".found")).to_contain_text("300 matches")
    seen = listed(page)
    while older := page.locator("[rel=next]").all():
        page.goto(older[0].get_attribute("href"))
        seen += listed(page)
    assert seen == [f"Fact {n}" for n in reversed(range(300))]


def test_a_long_list_is_paged_both_ways_and_downloaded_whole(site, tab):
    page = as_ana(site, tab, facts(110))
    texts = [f"Fact {n}" for n in range(110)]
    for link, start in (("Older", 25), ("Older", 50), ("Older", 75), ("Newer", 50), ("Newest", 0)):
        follow(page, link, "link")
        assert listed(page) == texts[::-1][start : start + 25]
    follow(page, "Your data", "link")
    assert [memory["content"] for memory in download(page, "Download memories")] == texts


def test_the_personal_url_is_explained_to_a_browser(site, browser):
    key, server = site.key(*ANA), site.serve()
    with browser.new_page() as page:
        for path in (f"/{key}/mcp", f"/{key}/sse", "/mcp"):
            page.goto(server.url + path)
            expect(page.locator("h1")).to_have_text("That address is for your assistants")
            assert (key in page.url + page.content(), page.context.cookies()) == (False, [])
        expect(sign_in(page, f"{server.url}/{key}/mcp").locator("h1")).to_have_text("Your memory")
    assert server.request("GET", f"/{key}/mcp").status == 405


def test_a_date_with_no_time_is_that_date_west_of_utc(site, tab):
    records = [
        {"content": "A day", "timestamp": "2026-03-02", "domain": "ana"},
        exported(0, "An instant", timestamp="2026-03-01T02:00:00Z"),
    ]
    site.run(
        *ANA, "write", "Hello", "--speaker", "user", "--thread", "c", "--timestamp", "2026-03-02"
    )
    page = as_ana(site, tab, records, timezone_id="America/Los_Angeles", locale="en-US")
    assert page.locator("time").all_text_contents() == [
        "Mar 2, 2026",
        "Feb 28, 2026",
        "Mar 2, 2026",
    ]


def test_closing_the_account_says_what_stays(site, tab):
    page = as_newcomer(site, tab)
    [key] = working_keys(site)
    follow(page, "Memory", "link")
    add(page, "Likes tea")
    follow(page, "Your data", "link")
    words = page.locator("[action='/close']").inner_text()
    assert re.search("random name stays.*log of visits.*not reach backups.*assistants", words)
    page.get_by_label("“close”").fill("close")
    follow(page, "Close account")
    files = b"".join(file.read_bytes() for file in site.folder.glob("store.db*"))
    left = [text.encode() in files for text in ("Likes tea", key["id"], key["account"])]
    assert left == [False, False, True]
    assert "127.0.0.1 POST /sign-up" in site.servers[0].stop()
