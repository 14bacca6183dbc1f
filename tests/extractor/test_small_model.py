"""The whole path, from a turn to the profile, with a real model. It is far too small to be good."""

import mempin
import small_model

SAID = [
    "we moved to porto last week, any tips?",
    "I am allergic to peanuts. What can I cook tonight?",
    "My sister Ilse is a dentist.",
]
# The model is shown the time, and another second is enough to change its answer.
SAID_AT = "2026-03-02T09:15:00Z"


def test_it_learns_facts_that_rest_on_the_users_words_and_ends_no_unrelated_one():
    with (
        small_model.serving() as extractor,
        mempin.Memory(path=":memory:", domain="ana", extractor=extractor) as memory,
    ):
        for text in SAID:
            memory.capture([{"role": "user", "text": text}], thread=text, timestamp=SAID_AT)
            result = memory.extract()
            assert (result.calls, result.pending) == (1, 0)
            assert (result.replaced, result.retracted) == (0, 0)
        facts = memory.profile()
        assert len(facts) >= 2
        assert any(word in facts.text.lower() for word in ("porto", "peanut", "dentist"))
        for fact in facts:
            assert fact.source.quote in memory.get(fact.source.id).content
