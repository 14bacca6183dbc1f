"""Anthropic's memory tool, as the core runs it."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import mempin
import pytest
from chatting import block

NOTES = "/memories/notes.md"


def run(memory, command, **arguments):
    result = memory.file_command({"command": command, **arguments})
    assert not result.is_error, result.text
    return result.text


def refusal(memory, command, **arguments):
    before = files(memory)
    result = memory.file_command({"command": command, **arguments})
    assert result.is_error, result.text
    assert files(memory) == before
    return result.text


def files(memory):
    return {record.ref: record.content for record in memory.export()}


def test_the_six_commands(memory):
    assert run(memory, "view", path="/memories").endswith("\n0B\t/memories/")
    created = run(memory, "create", path=NOTES, file_text="Tea\nBees\n")
    assert created == f"File created successfully at: {NOTES}"
    run(memory, "insert", path=NOTES, insert_line=1, insert_text="Sailing")
    edited = run(memory, "str_replace", path=NOTES, old_str="Tea", new_str="Thé")
    lines = "\n     1\tThé\n     2\tSailing\n     3\tBees"
    assert edited == f"The memory file has been edited.{lines}"
    whole = run(memory, "view", path=NOTES)
    assert whole == f"Here's the content of {NOTES} with line numbers:{lines}"
    assert run(memory, "view", path=NOTES, view_range=[3, -1]).endswith(":\n     3\tBees")
    run(memory, "rename", old_path=NOTES, new_path="/memories/ana/likes.md")
    assert files(memory) == {"/memories/ana/likes.md": "Thé\nSailing\nBees\n"}
    assert run(memory, "delete", path="/memories/ana/") == "Successfully deleted /memories/ana"
    assert files(memory) == {}


def test_a_folder_shows_two_levels_and_no_dotfiles(memory):
    for path, size in {"a/b/c.md": 2048, "a/d.md": 3, "ab.md": 0, ".state": 1}.items():
        run(memory, "create", path=f"/memories/{path}", file_text="x" * size)
    assert run(memory, "view", path="/memories").splitlines()[1:] == [
        "2.0K\t/memories/",
        "2.0K\t/memories/a/",
        "2.0K\t/memories/a/b/",
        "3B\t/memories/a/d.md",
        "0B\t/memories/ab.md",
    ]


def test_a_large_folder_is_counted_whole_and_shown_in_part(memory):
    refs = [f"/memories/{n:04}.md" for n in range(1100)]
    memory.write_many([{"ref": ref, "content": "x", "kind": "document"} for ref in refs])
    _, total, *shown, rest = run(memory, "view", path="/memories").splitlines()
    assert total == "1.0K\t/memories/"
    assert rest == f"[{1100 - len(shown)} more are not shown.]"


def test_a_long_file_says_where_to_go_on(memory):
    run(memory, "create", path=NOTES, file_text="".join(f"é {n}\n" for n in range(1, 5000)))
    first = run(memory, "view", path=NOTES)
    after = int(re.search(r"from line (\d+)", first)[1])
    assert 14000 < len(first) < 16200
    assert f"\té {after - 1}\n[The file" in first
    assert run(memory, "view", path=NOTES, view_range=[after, after]).endswith(f"\té {after}")


@pytest.mark.parametrize(
    "path",
    [
        "/memories/../etc/passwd",
        "/memories/a/../../b",
        "/memories/%2e%2E/b",
        "/memories/%252e%252e%252fb",
        "/memories/..\\b",
        "/memories2/b",
        "memories/b",
        "/",
        "",
        "settings/theme",
        "/memories/a\nb",
        "/memories/a\0b",
        "/memories/" + "a" * 300,
        7,
        None,
    ],
)
def test_a_path_cannot_leave(store, path):
    memory = store.open()
    memory.put("Dark", "settings/theme")
    run(memory, "create", path=NOTES, file_text="Tea")
    for command in ("view", "create", "str_replace", "insert", "delete"):
        assert "`path` must be" in refusal(memory, command, path=path, file_text="x")
    assert "`new_path` must be" in refusal(memory, "rename", old_path=NOTES, new_path=path)
    assert "`old_path` must be" in refusal(memory, "rename", old_path=path, new_path=NOTES)


def test_a_mistake_is_named_and_changes_nothing(memory):
    run(memory, "create", path=NOTES, file_text="tea\nbees\ntea")
    run(memory, "create", path="/memories/a/b", file_text="")
    for words, command, arguments in [
        ("lines: 1, 3.", "str_replace", {"path": NOTES, "old_str": "tea", "new_str": ""}),
        ("did not appear", "str_replace", {"path": NOTES, "old_str": "Tea"}),
        ("is empty", "str_replace", {"path": NOTES, "old_str": ""}),
        ("[0, 3]", "insert", {"path": NOTES, "insert_line": 4, "insert_text": "x"}),
        ("[1, 3]", "view", {"path": NOTES, "view_range": [4, 9]}),
        ("`file_text`", "create", {"path": NOTES}),
        ("limit", "create", {"path": NOTES, "file_text": "x" * 1_100_000}),
        ("does not exist", "view", {"path": "/memories/note"}),
        ("does not exist", "delete", {"path": "/memories/note"}),
        ("does not exist", "rename", {"old_path": "/memories/c", "new_path": "/memories/d"}),
        ("only be viewed", "delete", {"path": "/memories/./"}),
        ("only be viewed", "rename", {"old_path": "/memories", "new_path": "/memories/c"}),
        ("already exists", "rename", {"old_path": "/memories/a", "new_path": NOTES}),
        ("as a directory", "create", {"path": "/memories/a", "file_text": "x"}),
        ("is a file", "create", {"path": f"{NOTES}/a/b", "file_text": "x"}),
        ("into itself", "rename", {"old_path": "/memories/a", "new_path": "/memories/a/c"}),
        ("`command` must be", "chmod", {"path": NOTES}),
    ]:
        assert words in refusal(memory, command, **arguments)


def test_edits_agree_with_a_list_of_lines(memory):
    rng, lines = random.Random(1), []
    run(memory, "create", path=NOTES, file_text="")
    for n in range(60):
        if lines and rng.random() < 0.4:
            run(memory, "str_replace", path=NOTES, old_str=lines.pop(rng.randrange(len(lines))))
        else:
            lines.insert(at := rng.randint(0, len(lines)), f"<{n} 日本>\n")
            run(memory, "insert", path=NOTES, insert_line=at, insert_text=lines[at])
        assert files(memory) == {NOTES: "".join(lines)}


def test_edits_at_once_are_all_kept(store):
    run(store.open(), "create", path=NOTES, file_text="")
    code = (
        "for n in range(15): assert not memory().file_command({'command': 'insert', 'path': %r,"
        " 'insert_line': 0, 'insert_text': f'{os.getpid()} {n}'}).is_error"
    )
    writers = [store.start(code % NOTES) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda writer: writer.wait(), writers)) == [0, 0, 0]
    assert len(set(files(store.open())[NOTES].splitlines())) == 45


def test_files_are_one_users_and_are_recalled(store):
    ana, ben = store.open(), store.open("ben")
    run(ana, "create", path=NOTES, file_text="The greenhouse key is under the blue pot.")
    assert "does not exist" in refusal(ben, "view", path=NOTES, domain="ana")
    assert "blue pot" in block(ana, "Where is the greenhouse key?")
    with pytest.raises(mempin.InvalidInputError, match="must name its `domain`"):
        store.open(None).file_command({"command": "view", "path": "/memories"})


def test_no_secret_is_stored_or_shown(store):
    memory = store.open()
    answer = run(memory, "create", path=NOTES, file_text="My password is Otter!4417")
    assert "was not stored" in answer
    assert not store.holds("Otter!4417")
    token = "/memories/ghp_" + "a1B2" * 9
    assert "no password or key" in refusal(memory, "create", path=token, file_text="")
    memory.put("My password is Heron!9921", NOTES)
    assert "Heron" not in run(memory, "view", path=NOTES)
    assert "did not appear" in refusal(memory, "str_replace", path=NOTES, old_str="Heron")


def test_a_hidden_record_is_no_file(memory):
    memory.put("Private", NOTES, hidden=True)
    assert "notes" not in run(memory, "view", path="/memories")
    assert "does not exist" in refusal(memory, "view", path=NOTES)
    assert "does not exist" in refusal(memory, "delete", path=NOTES)
    assert "already exists" in refusal(memory, "create", path=NOTES, file_text="x")


def test_a_room_needs_approval_that_the_tool_cannot_ask_for(store):
    address = store.open(None).create_room("Launch").address
    with pytest.raises(mempin.MempinError, match="`room_approval`"):
        run(store.open(address), "create", path=NOTES, file_text="x")
    run(store.open(address, room_approval=False), "create", path=NOTES, file_text="x")
