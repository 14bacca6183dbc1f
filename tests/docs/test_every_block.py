"""Each fenced block is run here, is run by another suite, or is parsed and has its reason."""

import json
import re
import subprocess

import pytest
import test_core_examples  # noqa: F401
import test_node_examples  # noqa: F401
import test_shell_examples  # noqa: F401
from manual import PAGES, ROOT, block, blocks, read
from reader import RUN

# These tests take every block of that language from the page.
RUN_ELSEWHERE = {
    **{
        (f"docs/{page}.md", "js"): "bindings/node/tests/package.test.mjs"
        for page in ("node", "node-frameworks", "memory-tool", "recipes")
    },
    ("docs/python.md", "python"): "bindings/python/tests/memory/test_package.py",
    **{
        (f"docs/{page}.md", "python"): "bindings/python/tests/frameworks/test_framework_examples.py"
        for page in ("python-frameworks", "adk", "llamaindex", "memory-tool")
    },
    ("docs/local-model.md", "python"): "tests/meaning/test_real_model.py",
    ("docs/local-model.md", "sh"): "tests/meaning/test_real_model.py",
    ("docs/ruby.md", "ruby"): "bindings/ruby/test/guide_test.rb",
    ("README.md", "js"): "tests/package/test_npm.py",
    **{
        ("docs/quickstart.md", language): "tests/package/user_folder.py"
        for language in ("js", "python", "ruby")
    },
}

INSTALLS = "It installs for the whole user. tests/package does the same in a folder of its own"
ONLY_PARSED = {
    block("docs/install.md", "npm install"): INSTALLS,
    block("docs/mcp.md", "claude mcp add"): "It changes another application's settings",
    block("tests/bench/README.md", '"evidence"'): "It shows the format of a benchmark's data",
    block("core/README.md", "submit"): "It is a diagram",
}

# A block of nothing but these is only parsed too: they are CI itself, or take minutes, or change
# the checkout.
DEVELOPING = re.compile(r"([A-Z_]+=\S+ )*(scripts/|ninja -C |\.tools/python/bin/pytest )")
FOR_DEVELOPERS = [f"{folder}/README.md" for folder in ("core", "tests", "tests/bench", "scripts")]
CHECKED = [*PAGES, *FOR_DEVELOPERS]
BLOCKS = [found for page in CHECKED for found in blocks(page)]


def commands(found):
    lines = re.sub(r"(^| )#.*", "", found.text.replace("\\\n", ""), flags=re.M).splitlines()
    return [line.strip() for line in lines if line.strip()]


def is_for_developers(found):
    return found.language == "sh" and all(map(DEVELOPING.match, commands(found)))


def has_a_test(found):
    return found in RUN or (found.page, found.language) in RUN_ELSEWHERE


def test_no_block_is_left_out():
    rest = [found for found in BLOCKS if not has_a_test(found) and not is_for_developers(found)]
    assert [str(found) for found in rest if found not in ONLY_PARSED] == []
    assert [str(found) for found in ONLY_PARSED if found not in rest] == []


def test_every_fence_is_seen():
    fences = sum(len(re.findall(r"^[ >]*(?:```|~~~)", read(page), re.M)) for page in CHECKED)
    assert fences == 2 * len(BLOCKS)


def test_the_other_suites_read_their_pages():
    for (page, _), test in RUN_ELSEWHERE.items():
        stem = re.escape(page.removeprefix("docs/").removesuffix(".md"))
        assert re.search(rf"\b{stem}(\.md|')", read(test)), f"{test} does not read {page}"
    assert [found.language for found in blocks("README.md")].count("js") == 1


@pytest.mark.parametrize(
    "found", [b for b in BLOCKS if b.language in ("sh", "json") and not has_a_test(b)], ids=str
)
def test_a_block_that_is_not_run_parses(found):
    if found.language == "json":
        assert json.loads(found.text)
    else:
        subprocess.run(["bash", "-n"], input=found.text, text=True, check=True)


@pytest.mark.parametrize("found", [b for b in BLOCKS if is_for_developers(b)], ids=str)
def test_a_script_has_what_is_asked_of_it(found):
    for script, first in re.findall(r"^(scripts/\S+) *([a-z-]*)", "\n".join(commands(found)), re.M):
        usage = re.match(r"(#.*\n)+", (ROOT / script).read_text())[0]
        assert first in usage
