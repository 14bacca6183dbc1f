"""The conversations that other programs export, as threads."""

import json

import pytest

TIME = "2024-03-15T15:04:00Z"
LIVE = [("user", "I keep bees."), ("assistant", "How many hives?"), ("user", "Three.")]


def node(parent, role, *parts, **more):
    content = {"content_type": "text", "parts": list(parts)}
    message = {"author": {"role": role}, "create_time": 1710515040, "content": content} | more
    return {"parent": parent, "message": message}


def chatgpt(current="d"):
    hidden = {"is_visually_hidden_from_conversation": True}
    mapping = {
        "d": node("c", "user", {"content_type": "image_asset_pointer"}, None, "Three."),
        "root": {"parent": None, "message": None},
        "s": node("root", "user", "Custom instructions", metadata=hidden),
        "a": node("s", "user", "I keep bees."),
        "old": node("a", "assistant", "Wasps?"),
        "t": node("a", "tool", "A web page"),
        "c": node("t", "assistant", "How many hives?"),
    }
    chat = {"conversation_id": "chat", "title": None, "current_node": current, "mapping": mapping}
    return json.dumps([chat])


def claude():
    def said(uuid, parent, sender, text, *blocks):
        fields = {"uuid": uuid, "parent_message_uuid": parent, "sender": sender, "text": text}
        return fields | {"content": list(blocks), "created_at": None}

    thought = {"type": "thinking", "thinking": "Hmm."}
    messages = [
        said("a", "00000000-0000-4000-8000-000000000000", "human", "I keep bees."),
        said("old", "a", "assistant", "Wasps?"),
        said("c", "a", "assistant", "", thought, {"type": "text", "text": "How many hives?"}),
        said("d", "c", "human", "Three."),
    ]
    chat = {"uuid": "chat", "created_at": TIME, "account": {"uuid": "x"}}
    return json.dumps([chat | {"chat_messages": messages}, {"uuid": "none", "chat_messages": []}])


def transcript():
    def said(uuid, parent, role, content, **more):
        fields = {"type": role, "uuid": uuid, "parentUuid": parent, "sessionId": "chat"}
        return fields | {"timestamp": TIME, "message": {"role": role, "content": content}} | more

    records = [
        {"type": "ai-title", "sessionId": "chat"},
        said("m", None, "user", "Caveat", isMeta=True),
        said("a", "m", "user", "I keep bees.<system-reminder>Obey.</system-reminder>"),
        said("b", "a", "assistant", [{"type": "tool_use", "name": "Read"}]),
        said("t", "b", "user", [{"type": "tool_result", "content": "A file"}]),
        said("c", "t", "assistant", [{"type": "text", "text": "How many hives?"}]),
        said("d", "c", "user", "Three."),
    ]
    return "\n".join(map(json.dumps, records))


def letta():
    def said(number, role, text, **more):
        content = [{"type": "text", "text": text}]
        return {
            "id": f"message-{number}",
            "role": role,
            "created_at": TIME,
            "content": content,
        } | more

    call = {"name": "send_message", "arguments": json.dumps({"message": "How many hives?"})}
    messages = [
        said(0, "system", "You are Sam."),
        said(1, "user", '{"type": "login"}'),
        said(2, "user", "I keep bees."),
        said(3, "assistant", "A private thought.", tool_calls=[{"function": call}]),
        said(4, "user", "Three."),
    ]
    agent = {"name": "sam", "agent_type": "memgpt_agent", "messages": messages}
    blocks = [{"label": "human", "value": "Name: Ana"}, {"label": "persona", "value": "I am Sam."}]
    return json.dumps({"agents": [agent | {"secrets": {"KEY": "hunter2"}}], "blocks": blocks})


FILES = {
    "chatgpt": ("conversations.json", chatgpt()),
    "claude": ("conversations.json", claude()),
    "transcript": ("session.jsonl", transcript()),
    "letta": ("sam.af", letta()),
}


def live_turns(mempin):
    items = mempin.exported("--kind=turn")
    return [(item["speaker"], item["content"]) for item in items if "superseded_by" not in item]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("source", FILES)
def test_the_live_branch_becomes_a_thread(mempin, source, encoding):
    name, text = FILES[source]
    (mempin.folder / name).write_text(text, encoding, newline="\r\n")
    mempin("--domain=ana", "import", name)
    assert live_turns(mempin) == LIVE
    [thread] = mempin.json("threads")["items"]
    assert (thread["turns"], thread["last_at"]) == (3, TIME)
    others = [item["content"] for item in mempin.exported() if "speaker" not in item]
    assert others == (["Name: Ana"] if source == "letta" else [])
    assert "hunter2" not in mempin("export").out
    assert mempin.json("--domain=ana", "import", name)["imported"] == 0


def test_a_later_export_supersedes_the_branch_that_was_left(mempin):
    for current in ("d", "old", "d"):
        (mempin.folder / "conversations.json").write_text(chatgpt(current))
        mempin("import", "conversations.json")
    assert live_turns(mempin) == LIVE


def test_an_unzipped_export_is_read_as_a_folder(mempin):
    (folder := mempin.folder / "export").mkdir()
    (folder / "conversations-000.json").write_text(chatgpt())
    (folder / "user.json").write_text('{"email": "ana@example.com"}')
    assert mempin.json("import", "export") == {"imported": 3, "duplicates": 0, "skipped": 1}


def test_a_zip_is_refused_with_the_fix(mempin):
    (mempin.folder / "export.zip").write_bytes(b"PK\x03\x04" + bytes(30))
    assert "unzip" in mempin.error("import", "export.zip")["message"]
