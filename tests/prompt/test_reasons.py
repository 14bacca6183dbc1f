"""What `context` says about its own choice."""

from chatting import LYON, PORTO, Extractor, messages, say


def reasons(memory, *texts, **options):
    context = memory.context(messages=messages(*texts), **options)
    assert all(line.text in context.text for line in context.lines)
    assert [line.id for line in context.lines] == [item.id for item in context.items]
    return {item.content: line.why for item, line in zip(context.items, context.lines, strict=True)}


def test_a_line_names_the_words_that_brought_it_or_the_change_that_it_tells_of(memory):
    say(memory, "My editor is Emacs.", timestamp="2026-01-05")
    say(memory, "I switched from Emacs to Helix.", timestamp="2026-06-05")
    assert reasons(memory, "Which editor do I use?") == {
        "My editor is Emacs.": 'matches "editor"',
        "I switched from Emacs to Helix.": "tells of a later change to another line",
    }


def test_a_fact_that_came_by_its_old_version_says_so(store):
    memory = store.open(extractor=Extractor(LYON, PORTO), profile_chars=0)
    for text in ("I live in Lyon", "we moved to Porto"):
        say(memory, text)
        memory.extract()
    assert reasons(memory, "Do I still like Lyon?") == {
        "Lives in Porto.": "is the current fact behind words that match"
    }


def test_a_block_that_is_given_again_says_so(memory):
    say(memory, "I keep bees on the roof.")
    for why in ('matches "bees"', "was given for this message before"):
        assert list(reasons(memory, "How are my bees?", thread="t").values()) == [why]


def test_the_profile_has_its_reasons_and_the_query_no_secret(memory):
    memory.write("Is allergic to nuts.", standing=True)
    memory.write("Sails.")
    context = memory.context("My password is Otter!4417, is that safe?")
    assert [line.why for line in context.profile_lines] == [
        "is a standing fact",
        "is among the newest facts",
    ]
    assert context.query == "My password is [secret], is that safe?"
