"""The manual's links, tables and names hold for this tree and the core built from it."""

import re
import subprocess

import manual
import pytest
import tables
from manual import PAGES, ROOT, prose, quoted, read, rows

LISTING = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.md"]
ALL_PAGES = subprocess.check_output(LISTING, cwd=ROOT, text=True).split()


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if not re.match(r"\w+:", link)]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = (ROOT / page).parent / path if path else ROOT / page
    return target.exists() and (not anchor or anchor in manual.anchors(str(target)))


@pytest.mark.parametrize("page", ALL_PAGES)
def test_links_and_anchors_resolve(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_a_broken_link_is_noticed():
    assert resolves("README.md", "docs/c-api.md#the-hosts-own-http-client")
    assert not resolves("README.md", "docs/c-api.md#no-such-heading")
    assert not resolves("docs/cli.md", "docs/cli.md")


def test_the_readme_lists_every_page():
    listed = {link.partition("#")[0] for link in links("README.md")}
    assert set(PAGES) - listed == {"README.md"}


def test_the_paths_that_are_named_exist():
    pattern = r"(?:core|bindings|cmake|conformance|scripts|swig|tests)/[\w./-]+"
    named = {
        name for page in ALL_PAGES for name in quoted(prose(page)) if re.fullmatch(pattern, name)
    }
    missing = {name for name in named if not (ROOT / name).exists()}
    ask_git = ["git", "check-ignore", "--stdin"]
    folders = "".join(f"{name}/\n" for name in missing)
    built = subprocess.run(ask_git, cwd=ROOT, input=folders, capture_output=True, text=True).stdout
    assert named
    assert missing - {name.removesuffix("/") for name in built.split()} == set()


@pytest.mark.parametrize("page", tables.PAGES)
def test_the_generated_tables_are_current(page):
    assert read(page).count("<!-- generated: ") == read(page).count(" |\n\n<!-- end -->") > 0
    assert read(page) == tables.current(page), "run scripts/generate"


def test_every_setting_of_an_embedder_is_listed():
    listed = rows(read("docs/meaning.md").split("\n## ")[0])
    known = [field.name for field in tables.spec.groups["EmbedderSettings"].all_fields("core")]
    assert sorted(name for row in listed for name in quoted(row[0])) == sorted(known)
