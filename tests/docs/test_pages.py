"""The manual's links, tables and names hold for this tree and the core built from it."""

import re
import subprocess

import manual
import pytest
import tables
from manual import PAGES, ROOT, prose, quoted, read, rows, section

ALL_PAGES = [*PAGES, "conformance/README.md", "tests/live/README.md"]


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
    named = {name for page in PAGES for name in quoted(prose(page)) if re.fullmatch(pattern, name)}
    missing = {name for name in named if not (ROOT / name).exists()}
    ask_git = ["git", "check-ignore", "--stdin"]
    folders = "".join(f"{name}/\n" for name in missing)
    built = subprocess.run(ask_git, cwd=ROOT, input=folders, capture_output=True, text=True).stdout
    assert named
    assert missing - {name.removesuffix("/") for name in built.split()} == set()


@pytest.mark.parametrize("page", tables.PAGES)
def test_the_generated_tables_are_current(page):
    assert tables.GENERATED.search(read(page))
    assert read(page) == tables.refreshed(page), "run scripts/docs"


def test_every_option_has_its_meaning():
    listed = rows(tables.GENERATED.search(read("docs/options.md"))[3])
    assert [row[0] for row in listed if not row[-1]] == []


def test_every_setting_of_an_embedder_is_listed():
    listed = rows(read("docs/meaning.md").split("\n## ")[0])
    known = tables.known_keys(tables.ask({"embedder": tables.UNKNOWN}))
    assert sorted(name for row in listed for name in quoted(row[0])) == sorted(known)


def test_every_operation_is_listed():
    source = "".join(path.read_text() for path in ROOT.glob("core/src/policy/*.c"))
    assert sorted(tables.operations()) == sorted(re.findall(r'\{"(\w+)", MP_OP_', source))


def test_an_operation_takes_the_arguments_that_are_listed():
    for names, arguments, _ in rows(section("docs/operations.md", "The operations")):
        listed = set(quoted(re.sub(r"\(.*?\)|^As .*|^A memory.*;", "", arguments)))
        for name in set(quoted(names)) - {"close"}:
            refusals = [tables.probe(backend, name) for backend in tables.choices("backend")]
            assert listed <= {key for refusal in refusals for key in tables.known_keys(refusal)}


def test_every_error_code_is_listed():
    codes = re.findall(r'X\(MP_\w+, "(\w+)"\)', (ROOT / "core/src/base/error.h").read_text())
    listed = section("docs/operations.md", "Errors") + section("docs/options.md", "Refusals")
    assert set(codes) - set(quoted(listed)) == {"ok"}
