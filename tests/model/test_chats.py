"""Chat applications that edit, regenerate, retry and trim, against the branch that they show."""

import random
from itertools import count

import pytest
from abi import Client

STEPS = 150


class Chat:
    """One thread. Its answers are never the same twice, and its user often says "yes"."""

    def __init__(self, client, thread, seed):
        self.client, self.thread, self.random = client, thread, random.Random(seed)
        self.has_ids = self.random.random() < 0.5
        self.window = self.random.choice([3, 6, 1000])
        self.numbers, self.shown, self.last = count(), [], None

    def message(self, role, text):
        return {"role": role, "text": text} | ({"id": next(self.numbers)} if self.has_ids else {})

    def words(self):
        return f"{self.thread} says {next(self.numbers)}"

    def send(self, **args):
        self.last = args | {"thread": self.thread}
        assert "result" in self.client.call({"op": "capture", "args": self.last})

    def answer(self):
        messages = self.shown[-self.window :]
        if self.random.random() < 0.3:
            self.send(messages=messages)
            messages = [*messages, {"role": "tool", "text": "42"}]
        self.shown.append(self.message("assistant", self.words()))
        self.send(messages=messages, answer=self.shown[-1]["text"])

    def move(self):
        move = self.random.choice(["say"] * 5 + ["retry", "regenerate", "edit"])
        # Without an earlier answer, an edit cannot be told from a new message.
        if move == "say" or len(self.shown) < 4:
            self.shown.append(self.message("user", self.random.choice(["yes", self.words()])))
            if self.random.random() < 0.2:
                self.shown.append(self.message("user", self.words()))
        elif move == "retry":
            self.send(**self.last)
            return
        else:
            self.shown.pop()
            if move == "edit" and self.shown[-2]["role"] == "assistant":
                self.shown[-1] = self.message("user", self.words())
        self.answer()

    def stored(self):
        items = self.client.call({"op": "export", "args": {"thread": self.thread}})["result"][
            "items"
        ]
        return [(item["speaker"], item["content"]) for item in items if "superseded_by" not in item]


def play(store, seed):
    client = Client(store | {"domain": "ana"})
    chats = [Chat(client, thread, f"{seed}{thread}") for thread in "abc"]
    for chat in random.Random(seed).choices(chats, k=STEPS):
        chat.move()
        assert chat.stored() == [(m["role"], m["text"]) for m in chat.shown], chat.last
    assert client.call({"op": "check"})["result"]["ok"]
    client.close()


@pytest.mark.parametrize("seed", range(12))
def test_a_thread_holds_what_its_application_shows(seed):
    play({"path": ":memory:"}, seed)
