"""From turns to facts that stay current, and that go when their words do."""

import pytest
from chatting import LYON, PORTO, Extractor, asked, block, fact, facts, messages, say

JANUARY, MARCH = "2026-01-05T10:00:00Z", "2026-03-05T10:00:00Z"


def counts(result):
    names = ("added", "replaced", "retracted", "rejected", "pending", "calls")
    return {name: getattr(result, name) for name in names if getattr(result, name)}


@pytest.fixture
def extractor():
    return Extractor(LYON, PORTO, retracts=[("Lyon was a joke", "Lives in Lyon.")])


@pytest.fixture
def memory(store, extractor):
    return store.open(extractor=extractor, time_zone="Europe/Paris")


def test_a_fact_has_the_time_and_the_words_of_its_turn(memory, extractor):
    say(memory, "Any parks? I live in Lyon.", "Try the big one.", thread="t", timestamp=JANUARY)
    assert extractor.requests == []
    assert counts(memory.extract(dry_run=True)) == {"pending": 1, "calls": 1}
    assert counts(memory.extract()) == {"added": 1, "calls": 1}
    assert counts(memory.extract()) == {}
    (request,) = extractor.requests
    assert asked(request)["turns"][0] == {
        "speaker": "user",
        "at": "2026-01-05T11:00:00+01:00",
        "text": "Any parks? I live in Lyon.",
    }
    (stored,) = memory.profile()
    assert (stored.content, stored.standing, stored.thread) == ("Lives in Lyon.", True, "t")
    assert stored.source.quote == "I live in Lyon"
    assert memory.get(stored.source.id).timestamp == stored.timestamp


def test_a_change_supersedes_and_can_be_undone(memory):
    say(memory, "I live in Lyon.", timestamp=JANUARY)
    say(memory, "So we moved to Porto.", timestamp=MARCH)
    assert counts(memory.extract()) == {"added": 2, "replaced": 1, "calls": 2}
    (porto,) = memory.profile()
    assert (porto.content, porto.standing) == ("Lives in Porto.", True)
    (lyon,) = (version for version in memory.history(porto.id) if version.id != porto.id)
    memory.restore(lyon.id)
    assert facts(memory) == ["Lives in Lyon."]


def test_a_change_reaches_the_next_chat_before_it_is_extracted(memory):
    say(memory, "I live in Lyon.", thread="january")
    memory.extract()
    say(memory, "So we moved to Porto.", thread="march")
    say(memory, "The tomatoes look fine.", thread="march")
    request = "Any idea for a Sunday walk?"
    assert [line.text.partition("] ")[2] for line in memory.context(request).lines] == [
        "So we moved to Porto."
    ]
    assert block(memory, "Hello!") == ""
    memory.extract()
    assert block(memory, request) == ""


def test_with_no_extraction_a_change_waits_for_a_message_that_it_bears_on(memory):
    say(memory, "So we moved to Porto.")
    assert block(memory, "Any idea for a Sunday walk?") == ""


def test_an_old_chat_that_arrives_late_does_not_win(store):
    lyon = LYON | {"replaces": ["Lives in Porto."]}
    memory = store.open(extractor=Extractor(lyon, PORTO))
    say(memory, "So we moved to Porto.", timestamp=MARCH)
    memory.extract()
    say(memory, "I live in Lyon.", timestamp=JANUARY)
    memory.extract()
    assert facts(memory) == ["Lives in Porto."]


def test_a_retracted_fact_leaves_the_prompt_and_is_not_deleted(memory):
    say(memory, "I live in Lyon.", timestamp=JANUARY)
    say(memory, "Sorry, Lyon was a joke.", timestamp=MARCH)
    assert memory.extract().retracted == 1
    assert memory.profile().text == ""
    assert "I live in Lyon" not in block(memory, "Where do I live?")
    assert len(memory.recent(kind="fact", include_superseded=True)) == 1


def test_a_temporary_fact_holds_through_its_last_day_in_the_users_zone(store):
    trip = fact("I am in Graz", "Is in Graz.", expires="2099-05-07")
    past = fact("I have a cold", "Has a cold.", expires="2026-01-09")
    memory = store.open(extractor=Extractor(trip, past), time_zone="Asia/Tokyo")
    say(memory, "I am in Graz, and I have a cold.", timestamp=JANUARY)
    memory.extract()
    (stored,) = memory.profile()
    assert str(stored.expires_at).startswith(("2099-05-07 14:59:59", "2099-05-07 15:00:00"))


def test_a_running_chat_costs_a_call_for_six_turns_and_a_short_prompt(memory, extractor):
    said = []
    for number in range(18):
        said.append(f"I planted row {number} of the beans today.")
        memory.capture(messages(*said), answer="Good.", thread="garden")
        said.append("Good.")
        memory.extract(when_due=True)
        assert len(extractor.requests) == (number + 1) // 6
    assert sum(len(each["content"]) for each in extractor.requests[0]["messages"][:-1]) <= 3000


def test_a_short_chat_is_due_once_another_begins(memory):
    say(memory, "I live in Lyon.")
    assert memory.extract(when_due=True).calls == 0
    say(memory, "I need a recipe for leeks.")
    assert memory.extract(when_due=True).added == 1


def test_each_user_has_batches_and_facts_of_their_own(store, extractor):
    say(store.open("ana"), "I live in Lyon.")
    say(store.open("ben"), "So we moved to Porto.")
    say(store.open("ana", account="other"), "I live in Lyon, in another account.")
    assert counts(store.open(None, extractor=extractor).extract()) == {"added": 2, "calls": 2}
    assert [asked(request)["known"] for request in extractor.requests] == [[], []]
    assert facts(store.open("ana")) == ["Lives in Lyon."]
    assert facts(store.open("ben")) == ["Lives in Porto."]
    assert facts(store.open("ana", account="other")) == []


def test_forgetting_a_fact_takes_the_words_that_it_came_from(store, memory):
    say(memory, "I live in Lyon. Any parks?", "Lyon has a big one. Take a hat.", thread="t")
    memory.extract()
    memory.forget(memory.profile()[0].id)
    assert not store.holds("Lyon")
    assert "Any parks?" in memory.recent(speaker="user")[0].content
    assert memory.extract().added == 0


def test_forgetting_a_chat_takes_its_facts_and_brings_back_what_they_replaced(store, memory):
    say(memory, "I live in Lyon.", timestamp=JANUARY)
    say(memory, "So we moved to Porto.", timestamp=MARCH, thread="move")
    memory.extract()
    memory.forget(thread="move")
    assert facts(memory) == ["Lives in Lyon."]
    assert not store.holds("Porto")


def test_a_fact_that_two_chats_state_outlives_one(memory):
    for thread, time in (("a", JANUARY), ("b", MARCH)):
        say(memory, "I live in Lyon.", thread=thread, timestamp=time)
    assert memory.extract().added == 1
    memory.forget(thread="a")
    assert facts(memory) == ["Lives in Lyon."]
    memory.forget(thread="b")
    assert facts(memory) == []


def test_a_message_that_is_edited_away_withdraws_its_fact(memory):
    say(memory, "Hello.", "Hello!", thread="t")
    memory.capture(messages("Hello.", "Hello!", "I live in Lyon.", "Nice."), thread="t")
    assert memory.extract().added == 1
    memory.capture(messages("Hello.", "Hello!", "I live in Lille.", "Nice."), thread="t")
    assert facts(memory) == []


def test_a_forgotten_fact_is_not_learnt_again_from_the_same_words(store, memory):
    say(memory, "I live in Lyon. Any parks?")
    say(memory, "I live in Lyon, so no beach.")
    memory.extract()
    say(memory, "As I said, i live in Lyon.")
    say(memory, "My aunt will live in Lyon.")
    memory.forget(memory.profile()[0].id)
    assert memory.extract().added == 0
    assert [turn.content for turn in memory.search("Lyon", speaker="user")] == [
        "My aunt will live in Lyon."
    ]


def test_a_fact_outlives_its_expired_turn_and_its_quote_does_not(store, memory):
    say(memory, "I live in Lyon.", thread="t", timestamp=JANUARY)
    memory.extract()
    store.open(retain_days=1).sweep()
    assert facts(memory) == ["Lives in Lyon."]
    assert not store.holds("I live in")
