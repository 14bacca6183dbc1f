"""The whole path, from a turn to the profile, with a real model. It is far too small to be good."""

import mempin
import small_model

SAID = [
    "we moved to porto last week, any tips?",
    "I am allergic to peanuts. What can I cook tonight?",
    "My sister Ilse is a dentist.",
]


def test_it_learns_facts_that_rest_on_the_users_words():
    with (
        small_model.serving() as extractor,
        mempin.Memory(path=":memory:", domain="ana", extractor=extractor) as memory,
    ):
        for text in SAID:
            memory.capture([{"role": "user", "text": text}], thread=text)
            result = memory.extract()
            assert (result.calls, result.pending) == (1, 0)
        facts = memory.profile()
        assert len(facts) >= 2
        assert any(word in facts.text.lower() for word in ("porto", "peanut", "dentist"))
        for fact in facts:
            assert fact.source.quote in memory.get(fact.source.id).content
