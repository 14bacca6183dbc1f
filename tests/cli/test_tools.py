import pytest


def names(mempin, *options):
    return [tool["name"] for tool in mempin.json("tools", *options)["tools"]]


def test_tools_prints_mcp_definitions_and_opens_nothing(mempin):
    result = mempin.json("tools", "--domain=ana")
    assert list(result) == ["tools"]
    assert {"memory_write", "memory_read"} <= {tool["name"] for tool in result["tools"]}
    for tool in result["tools"]:
        assert tool["description"]
        assert "domain" not in tool["inputSchema"]["properties"]
    assert not mempin.store.exists()


def test_the_options_choose_the_tools(mempin):
    chosen = names(mempin, "--tools", "memory_read, memory_forget")
    assert sorted(chosen) == ["memory_forget", "memory_read"]
    assert names(mempin, "--tools=all") == names(mempin)
    assert sorted(names(mempin, "--toolset=past", "--domain=ana")) == ["ingest", "recall"]


def test_tools_for_people(mempin):
    options = ["tools", "--tools=memory_write", "--domain=ana"]
    signature, *description = mempin(*options).out.splitlines()
    assert signature.startswith("memory_write(content, concepts?")
    assert max(map(len, description)) <= 80
    (tool,) = mempin.json(*options)["tools"]
    assert " ".join(description).split() == tool["description"].split()


def test_call_obeys_the_pin(mempin):
    mempin("--domain=ana", "call", "memory_write", '{"content": "Uses Neovim.", "domain": "ben"}')
    read = ["call", "memory_read", '{"query": "neovim"}']
    result = mempin.json("--domain=ana", *read)
    assert result["structuredContent"]["items"][0]["content"] == "Uses Neovim."
    assert mempin("--domain=ana", *read).out == result["content"][0]["text"].rstrip("\n") + "\n"
    assert "Neovim" not in mempin("--domain=ben", *read).out


def test_call_reads_stdin_and_mends_half_a_surrogate_pair(mempin):
    mempin("call", "memory_write", "-", input='{"content": "gift wrap \\ud83c please"}\n')
    assert mempin.contents("search", "gift") == ["gift wrap \ufffd please"]


@pytest.mark.parametrize(
    "args",
    [
        ["memory_write"],
        ["memory_write", "{"],
        ["memory_write", '{"content": "x"}, "approved": true'],
        ["memory_dream"],
        ["memory_write", '{"content": "x"}', "--tools=memory_read"],
    ],
)
def test_an_error_result_exits_with_1(mempin, args):
    result = mempin.json("call", *args, status=1)
    assert result["isError"] is True
    done = mempin("call", *args, status=1)
    assert (done.out, done.err) == ("", result["content"][0]["text"] + "\n")
    assert mempin.contents("recent") == []


def test_a_write_to_a_room_needs_approve(mempin):
    call = ["call", "memory_write", '{"content": "x", "domain": "xroom:absent"}']
    assert "approv" in mempin(*call, status=1).err
    assert "approv" not in mempin(*call, "--approve", status=1).err
    assert "approv" not in mempin(*call, "--no-room-approval", status=1).err
