"""Holds the C code's includes to the order that core/README.md gives."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CORE, SRC = ROOT / "core", ROOT / "core/src"
PAGE = (ROOT / "core/README.md").read_text()
LAYERS = re.findall(r"^\| `([a-z]+)` \|", PAGE, re.MULTILINE)
SPLIT = ("import", "backends/own", "encoder", "search")
MOST_FILES = 30


def includes(folder):
    """Each file below `folder`, with each header of the project that it includes."""
    found = [
        (file.relative_to(folder), Path(name))
        for file in sorted(folder.rglob("*.[ch]"))
        for name in re.findall(r'^#\s*include "(.+)"', file.read_text(), re.MULTILINE)
    ]
    assert found
    assert [pair for pair in found if ".." in pair[1].parts] == []
    return found


def test_the_table_has_every_folder():
    assert sorted(LAYERS) == sorted(folder.name for folder in SRC.iterdir() if folder.is_dir())


def test_a_folder_uses_only_those_below_it():
    upward = [
        f"{file}: {header}"
        for file, header in includes(SRC)
        if header.parts[0] in LAYERS[: LAYERS.index(file.parts[0])]
    ]
    assert upward == []


def test_a_backend_uses_no_other():
    """`hosted` is no backend: it is what those that send requests share."""
    across = [
        f"{file}: {header}"
        for file, header in includes(SRC / "backends")
        if file.parent.name
        and header.parts[0] == "backends"
        and header.parent.name != "backends"
        and header.parts[1] not in ("hosted", file.parts[0])
    ]
    assert across == []


@pytest.mark.parametrize("whole", SPLIT)
def test_a_part_uses_only_those_below_it(whole):
    """A header beside the parts counts as below them all, and a source file there as above."""
    parts = re.findall(rf"^\| `{whole}/([a-z]+)` \|", PAGE, re.MULTILINE)
    assert sorted(parts) == sorted(part.name for part in (SRC / whole).iterdir() if part.is_dir())

    def depth(file):
        if file.parent.name:
            return parts.index(file.parts[0])
        return len(parts) if file.suffix == ".h" else -1

    upward = [
        f"{file}: {header}"
        for file, header in includes(SRC / whole)
        if header.is_relative_to(whole) and depth(header.relative_to(whole)) < depth(file)
    ]
    assert upward == []


@pytest.mark.parametrize("folder", ["policy", "call"])
def test_backends_are_known_only_by_their_interface(folder):
    past = [
        f"{file}: {header}"
        for file, header in includes(SRC / folder)
        if header.parts[0] in ("backends", "search", "store")
        and str(header) not in ("backends/backend.h", "backends/steps.gen.h")
    ]
    assert past == []


def test_only_a_command_includes_a_commands_header():
    upward = [
        f"{file}: {header}"
        for file, header in includes(CORE / "cli")
        if header.parent.name == "commands" and file.parent.name != "commands"
    ]
    assert upward == []


def test_no_folder_has_too_many_files():
    counts = Counter(file.parent for file in CORE.rglob("*") if file.is_file())
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES} == {}


def test_the_program_sees_nothing_inside_the_library():
    inside = [
        f"{folder}/{file}: {header}"
        for folder in ("cli", "server", "json")
        for file, header in includes(CORE / folder)
        if header.parts[0] in ("src", *LAYERS)
    ]
    assert inside == []
