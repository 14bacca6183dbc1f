"""A prompt only grows, until something in it is erased."""

import json

import pytest
from chatting import messages, say

CHAT = ("What does our cat eat?", "Tuna.", "When is Ilse's birthday?", "In May.", "Thanks!")


@pytest.fixture
def memory(store):
    memory = store.open()
    memory.write("Lives in Lyon.")
    say(memory, "Ilse has her birthday on 14 May.", thread="sister")
    say(memory, "Our cat Miso will only eat tuna.", thread="cat")
    return memory


def blocks(given):
    return {block.index: block.text for block in given.earlier} | {given.message_index: given.text}


def step(memory, count, **where):
    return memory.context(messages=messages(*CHAT[:count]), **where)


@pytest.mark.parametrize("where", [{"thread": "now"}, {}], ids=["thread", "no thread"])
def test_what_was_given_is_given_again_whatever_is_written_meanwhile(memory, where):
    first = step(memory, 1, **where)
    memory.write("The cat now eats salmon too.", standing=True)
    second = step(memory, 3, **where)
    third = step(memory, 5, **where)
    assert "tuna" in first.text
    assert "14 May" in second.text
    assert "tuna" not in second.text
    assert blocks(third) == {0: first.text, 2: second.text, 4: ""}
    assert first.profile == second.profile == third.profile
    assert third.reasoning_from is None
    assert "salmon" in memory.context(messages=messages("Hello."), thread="next").profile


def test_with_a_thread_a_retry_gets_the_same(memory):
    first = step(memory, 1, thread="now")
    memory.write("The cat now eats salmon too.")
    again = step(memory, 1, thread="now")
    assert (again.profile, again.text) == (first.profile, first.text)


def test_with_no_thread_chats_that_open_alike_drop_reasoning_only_if_they_got_other_text(memory):
    for _ in range(2):
        step(memory, 1)
    assert step(memory, 3).reasoning_from is None
    memory.write("The cat now eats salmon too.")
    for _ in range(2):
        assert "salmon" in step(memory, 1).profile
    other = (*CHAT[:2], "And the dog?")
    assert memory.context(messages=messages(*other)).reasoning_from == 3
    assert memory.context(messages=messages(*other, "No idea.", "OK.")).reasoning_from == 3


def test_with_a_thread_another_process_gives_the_same(store, memory):
    first = step(memory, 1, thread="now")
    memory.write("Moved to Porto.")
    code = f"""
given = memory().context(messages={messages(*CHAT[:3])!r}, thread="now")
print(json.dumps([given.profile, given.earlier[0].text, given.reasoning_from]))"""
    assert json.load(store.start(code).stdout) == [first.profile, first.text, None]


@pytest.mark.parametrize("where", [{"thread": "now"}, {}], ids=["thread", "no thread"])
def test_another_user_with_the_same_words_gets_none_of_it(store, memory, where):
    step(memory, 1, **where)
    for other in (store.open("ben"), store.open(account="other")):
        given = step(other, 3, **where)
        assert (given.profile, given.text, list(given.earlier)) == ("", "", [])


@pytest.mark.parametrize("where", [{"thread": "now"}, {}], ids=["thread", "no thread"])
def test_what_another_process_forgets_is_never_replayed(store, memory, where):
    step(memory, 1, **where)
    second = step(memory, 3, **where)
    assert store.start("memory().forget(thread='cat')").wait() == 0
    third = step(memory, 5, **where)
    assert blocks(third) == {2: second.text, 4: ""}
    assert third.reasoning_from == 5
    assert not store.holds("Miso")


def test_a_forgotten_fact_leaves_the_profile_of_a_running_chat(store, memory):
    (fact,) = memory.profile()
    assert "Lyon" in step(memory, 1, thread="now").profile
    memory.forget(fact.id)
    given = step(memory, 3, thread="now")
    assert (given.profile, given.reasoning_from) == ("", 3)
    assert not store.holds("Lyon")


def test_an_edited_message_gets_a_block_of_its_own(memory):
    step(memory, 1, thread="now")
    edited = memory.context(messages=messages(CHAT[2]), thread="now")
    assert "14 May" in edited.text
    assert "tuna" not in edited.text


def test_a_block_that_the_application_kept_is_neither_doubled_nor_captured(memory):
    first = step(memory, 1, thread="now")
    kept = messages(f"{CHAT[0]}\n{first.text}", *CHAT[1:3])
    assert list(memory.context(messages=kept, thread="now").earlier) == []
    memory.capture(kept, thread="now")
    assert not [turn for turn in memory.recent(thread="now") if "<memories>" in turn.content]
