def test_a_superseded_memory_is_hidden_or_marked(mempin):
    old = [mempin.json("write", f"Lives in {city}.")["id"] for city in ("Oslo", "Rome")]
    said = mempin("write", "Lives in Porto.", *(f"--supersedes={key}" for key in old)).out
    assert said.splitlines()[1:] == [f"It supersedes {key}" for key in old]
    for command in ["search", "lives"], ["recent"]:
        (new,) = mempin.json(*command)["items"]
        text = mempin(*command, "--include-superseded").out
        assert text.count(f"  superseded by {new['id']}\n") == 2


def test_update_changes_only_what_is_given(mempin):
    key = mempin.json("write", "Uses Vim.", "--label=Editor", "--concept=tools")["id"]
    assert (
        "[Editor] Uses Helix.\n    #tools" in mempin("update", key, "-", input="Uses Helix.\n").out
    )
    memory = mempin.json("update", key, "--label=", "--concept=editor")
    assert (memory["content"], memory["concepts"]) == ("Uses Helix.", ["editor"])
    assert "label" not in memory
    assert mempin.error("--domain=ben", "update", key, "x")["code"] == "not_found"


def test_feedback_reorders_and_links(mempin):
    ids = [
        mempin.json("write", f"Tea {word}", "--concept", word)["id"] for word in ("green", "black")
    ]
    assert mempin("graph", "green").out == "No links found.\n"
    assert mempin("feedback", *ids, "unknown", "--outcome", "1").out == "Rated 2 memories.\n"
    assert mempin("graph", "green", "other").out == "0.11  #black  #green\n"
    assert mempin.json("graph", "green", "--depth=2", "--min-weight=0.5")["edges"] == []
    best, second = mempin.json("search", "tea")["items"]
    assert mempin.json("feedback", best["id"], "--outcome", "-1")["avg_valence"] == -0.25
    assert mempin.contents("search", "tea") == [second["content"], best["content"]]


def test_the_options_of_search(mempin):
    texts = ["green tea cup", "green tea cup too", "tea plantation tour in Assam"]
    for year, text in enumerate(texts, 2020):
        mempin("write", text, f"--timestamp={year}-01-01", f"--author={year}")
    search = ("search", "green tea")
    assert mempin.contents(*search)[2] == texts[2]
    assert mempin.contents(*search, "--order-by=recency") == texts[::-1]
    assert mempin.contents(*search, "--diversity=0.9", "--limit=2")[1] == texts[2]
    assert texts[1] not in mempin.contents(*search, "--exclude-author=2021")
    assert "diversity" in mempin.error(*search, "--diversity=2")["message"]
