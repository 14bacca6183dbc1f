"""Holds the C code's includes to the order that docs/architecture.md gives."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORE, SRC = ROOT / "core", ROOT / "core/src"
LAYERS = re.findall(r"^\| `([a-z]+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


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
        and header.parent.name not in ("backends", "hosted", file.parent.name)
    ]
    assert across == []


def test_the_program_sees_nothing_inside_the_library():
    inside = [
        f"{folder}/{file}: {header}"
        for folder in ("cli", "server", "json")
        for file, header in includes(CORE / folder)
        if header.parts[0] in ("src", *LAYERS)
    ]
    assert inside == []
