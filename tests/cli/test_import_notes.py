"""Markdown and text files, alone and in folders."""

import pytest

MEMORY = "# Memory\n\n## Tools\n- Uses Neovim\n- Likes tabs\n\n## Home\n- Keeps bees\n"
ESSAY = "The ferry leaves at nine, and the crossing takes most of the day in winter. " * 6


def save(mempin, name, text, encoding="utf-8", newline="\n"):
    path = mempin.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding, newline=newline)
    return path


def held(mempin, *keys):
    return [tuple(item.get(key) for key in keys) for item in mempin.exported()]


@pytest.mark.parametrize("saved", [(), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_each_entry_is_a_fact_under_its_heading(mempin, saved):
    mempin("import", save(mempin, "MEMORY.md", MEMORY, *saved))
    facts = held(mempin, "content", "kind")
    assert facts == [("Uses Neovim", "fact"), ("Likes tabs", "fact"), ("Keeps bees", "fact")]
    assert mempin.contents("search", "home") == ["Keeps bees"]


def test_section_signs_part_entries(mempin):
    mempin("import", save(mempin, "USER.md", "Uses Neovim,\nwith tabs.\n§\nKeeps bees.\n"))
    assert held(mempin, "content") == [("Uses Neovim,\nwith tabs.",), ("Keeps bees.",)]


def test_a_note_is_a_document_with_its_front_matter(mempin):
    head = "---\ntitle: Crossing\ntags: [sea, trips]\ndate: 2024-03-15\n---\n"
    mempin("import", save(mempin, "ferry.md", head + ESSAY))
    assert held(mempin, "content", "kind", "label", "concepts", "timestamp") == [
        (ESSAY.strip(), "document", "Crossing", ["sea", "trips"], "2024-03-15T00:00:00Z")
    ]


def test_importing_a_folder_again_follows_its_changes(mempin):
    save(mempin, "vault/MEMORY.md", MEMORY)
    save(mempin, "vault/trips/ferry.md", ESSAY)
    save(mempin, "vault/.obsidian/notes.md", "Settings")
    gone = save(mempin, "vault/2024-03-15.txt", "Saw a heron.")
    mempin("write", "Not from the vault")
    assert mempin.json("import", "vault") == {"imported": 5, "duplicates": 0}
    assert mempin.contents("recent", "--until=2024-03-15") == ["Saw a heron."]

    gone.unlink()
    save(mempin, "vault/MEMORY.md", MEMORY.replace("Neovim", "Helix"))
    save(mempin, "vault/trips/ferry.md", ESSAY.replace("nine", "ten"))
    again = mempin.json("import", "vault")
    assert again == {"imported": 1, "duplicates": 2, "updated": 1, "removed": 2}
    assert mempin.contents("search", "neovim heron nine") == []
    assert len(mempin.contents("search", "helix ten vault")) == 3


def test_an_emptied_folder_removes_nothing(mempin):
    note = save(mempin, "vault/MEMORY.md", MEMORY)
    mempin("import", "vault")
    note.unlink()
    mempin("import", "vault")
    assert len(mempin.exported()) == 3


def test_an_emptied_file_loses_its_entries(mempin):
    mempin("import", save(mempin, "MEMORY.md", MEMORY))
    assert mempin.json("import", save(mempin, "MEMORY.md", "# Memory\n"))["removed"] == 3


def test_a_folder_takes_no_encoding(mempin):
    save(mempin, "vault/MEMORY.md", MEMORY)
    assert "one file" in mempin.error("import", "vault", "--encoding=windows-1252")["message"]
