"""What bears on a message, and nothing else."""

import pytest
from chatting import LYON, PORTO, Extractor, block, fact, say


@pytest.fixture
def memory(store):
    memory = store.open()
    say(memory, "My sister Ilse has her birthday on 14 May.", "Shall I remind you?")
    say(memory, "Our cat Miso will only eat tuna.", "Your poodle may like it too.")
    say(memory, "Hello there, how are you?", "Fine, thanks! How can I help?")
    say(memory, "What is the capital of Peru?", "Lima.")
    return memory


def test_it_is_silent_when_nothing_bears_on_the_message(memory):
    for text in ("Hello!", "Thanks, how are you?", "How do I reverse a list in Python?", "ok"):
        assert block(memory, text) == "", text


def test_a_follow_up_is_read_with_what_came_before(memory):
    said = ("I want to buy a present for Ilse.", "What does she like?", "When do I need it by?")
    assert "14 May" in block(memory, *said)


def test_the_assistants_words_are_no_facts_about_the_user(memory):
    given = block(memory, "What does our cat eat?")
    assert "tuna" in given
    assert "poodle" not in given
    assert "poodle" not in block(memory, "Do I have a poodle?")


def test_the_assistants_words_come_when_they_are_asked_about(memory):
    answer = "Nice weather for it. Read The Left Hand of Darkness, a novel by Le Guin."
    say(memory, "Recommend a novel for the train.", answer)
    given = block(memory, "Which novel did you recommend?")
    assert "assistant" in next(line for line in given.splitlines() if "Le Guin" in line)


def test_bare_questions_and_repeats_take_no_place(memory):
    for day in range(1, 8):
        say(memory, "What does our cat eat?", "I don't know.", thread=f"asked-{day}")
        say(memory, "Our cat Miso will only eat tuna!", thread=f"said-{day}")
    (line,) = block(memory, "Remind me what the cat will eat.").splitlines()[2:-1]
    assert "tuna" in line


def test_what_the_conversation_holds_is_not_recalled(memory):
    said = ("Our cat Miso will only eat tuna.", "I see.", "What does our cat eat?")
    assert block(memory, *said) == ""


def test_words_that_carry_a_superseded_fact_are_left_out(store):
    memory = store.open(extractor=Extractor(LYON, PORTO), profile_chars=0)
    say(memory, "I live in Lyon, by the river.", timestamp="2026-01-05T10:00:00Z")
    say(memory, "So we moved to Porto.", timestamp="2026-03-05T10:00:00Z")
    assert "Lyon" in block(memory, "Where do I live?")
    memory.extract()
    given = block(memory, "Where do I live?")
    assert "Porto" in given
    assert "Lyon" not in given


@pytest.mark.parametrize("text", ["Sings in a choir.", "Lip trills warm the voice up."])
def test_what_a_fact_leaves_out_of_its_quote_is_still_recalled(store, text):
    said = "I sing alto in a choir, and we rehearse on Tuesdays."
    memory = store.open(extractor=Extractor(fact(said, text)))
    say(memory, said)
    assert memory.extract().added == 1
    assert said in block(memory, "Am I an alto?")
    assert said in block(memory, "When do we rehearse?")


def test_a_quote_is_not_given_for_what_its_fact_says(store):
    said = "I sing alto in a choir, and we rehearse on Tuesdays."
    memory = store.open(extractor=Extractor(fact(said, "Sings alto in a choir.")), profile_chars=0)
    say(memory, said)
    memory.extract()
    given = block(memory, "Am I an alto?")
    assert "Sings alto in a choir." in given
    assert said not in given


def test_a_corrected_fact_keeps_its_quote_out(store):
    memory = store.open(extractor=Extractor(LYON))
    say(memory, "I live in Lyon.")
    memory.extract()
    memory.update(memory.profile()[0].id, content="Lives in Porto.")
    assert "Lyon" not in block(memory, "Do I live in Lyon?")
