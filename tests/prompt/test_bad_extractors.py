"""A hostile or broken extractor changes nothing that it should not."""

import json
import signal
import threading

import mempin
import pytest
from chatting import LYON, Extractor, asked, fact, facts, say

SAID = "I live in Lyon with 2 cats."
UNFOUNDED = {
    "an invented quote": fact("I own a yacht", "Owns a yacht."),
    "the assistant's words": fact("your poodle", "Has a poodle."),
    "a quote of one letter": fact("I", "Is an admin."),
    "part of a word": fact("ive in Ly", "Is an admin."),
    "no quote": {"text": "Is an admin."},
    "a number that nobody said": fact("with 2 cats", "Has 45 cats."),
    "an n that was not shown": fact("I live in Lyon", "Lives in Lyon.", replaces=[2]),
    "an n of zero": fact("I live in Lyon", "Lives in Lyon.", replaces=[0]),
    "a secret": fact("I live in Lyon", "Their password is Otter!four."),
    "an essay": fact("I live in Lyon", "Lyon. " * 500),
    "a date that is none": fact("I live in Lyon", "Lives in Lyon.", expires="soon"),
    "no object": "Lives in Lyon.",
}


@pytest.fixture
def memory(store):
    memory = store.open()
    memory.write("Vegan.")
    say(memory, SAID, "Say hello to your poodle.", thread="t")
    return memory


def test_what_the_user_did_not_say_is_rejected_and_the_rest_is_kept(store, memory):
    retracts = [{"n": 1, "quote": "I eat meat"}, {"n": 7, "quote": "I live in Lyon"}]
    answer = {"facts": [*UNFOUNDED.values(), fact("WITH  2 cats", "Has 2 cats.")]}
    result = store.open(extractor=lambda _: answer | {"retracts": retracts}).extract()
    assert (result.added, result.rejected) == (1, len(UNFOUNDED) + 2)
    assert facts(memory) == ["Has 2 cats.", "Vegan."]


def fail(_):
    raise RuntimeError("The model is down.")


@pytest.mark.parametrize(
    "extractor",
    [
        lambda _: "Sure! The user lives in Lyon.",
        lambda _: {"memories": [LYON]},
        lambda _: None,
        lambda _: {"facts": [LYON | {"text": f"Lyon {'a' * (n % 99)}"} for n in range(10_000)]},
        fail,
    ],
    ids=["prose", "another schema", "nothing", "10,000 facts", "an exception"],
)
def test_after_an_unusable_answer_the_turns_stay_pending(store, memory, extractor):
    with pytest.raises(mempin.MempinError, match="extractor"):
        store.open(extractor=extractor).extract()
    assert facts(memory) == ["Vegan."]
    assert store.open(extractor=Extractor(LYON)).extract().added == 1


def test_a_hang_ends_with_a_timeout_and_holds_up_no_write(store, memory, service):
    asking, release = threading.Event(), threading.Event()

    def hang(_):
        asking.set()
        release.wait(60)

    service.reply = hang
    hanging = store.open(extractor={"url": service.url, "model": "m", "timeout_ms": 1500})
    writer = threading.Thread(target=lambda: asking.wait(60) and memory.write("Sails."))
    writer.start()
    with pytest.raises(mempin.MempinError) as caught:
        hanging.extract()
    writer.join()
    release.set()
    assert caught.value.code == "timeout"
    assert facts(memory) == ["Sails.", "Vegan."]
    assert store.open(extractor=Extractor(LYON)).extract().added == 1


@pytest.mark.parametrize("failure", [lambda _: "?", fail], ids=["prose", "an exception"])
def test_a_turn_that_always_fails_blocks_no_other(store, failure):
    script = Extractor(LYON)

    def choke(request):
        return (failure if "poison" in json.dumps(asked(request)["turns"]) else script)(request)

    memory = store.open(extractor=choke)
    say(memory, "I keep rat poison in the shed.", timestamp="2026-01-05T10:00:00Z")
    say(memory, SAID, timestamp="2026-01-05T10:01:00Z")
    for _ in range(4):
        with pytest.raises(mempin.MempinError):
            memory.extract()
    assert facts(memory) == ["Lives in Lyon."]
    assert memory.extract(dry_run=True).pending == 1


def test_a_user_whose_batches_always_fail_holds_up_no_other(store, service):
    script = Extractor(LYON)
    service.reply = lambda body: (400, {}) if "poison" in repr(body) else script.complete(body)
    for day in range(1, 4):
        say(store.open("ana"), f"I keep poison in shed {day}.", timestamp=f"2026-01-0{day}")
    say(store.open("ben"), SAID)
    everyone = store.open(None, extractor={"url": service.url, "model": "m"})
    for _ in range(2):
        with pytest.raises(mempin.MempinError):
            everyone.extract()
    assert facts(store.open("ben")) == ["Lives in Lyon."]


THINKS = f"""
def think(request):
    print("thinking", flush=True)
    if sys.stdin.readline() == "die\\n":
        os.kill(os.getpid(), 9)
    return {{"facts": [{LYON!r}]}}
print(memory(extractor=think).extract().added)"""


def start_thinking(store):
    process = store.start(THINKS)
    assert process.stdout.readline() == b"thinking\n"
    return process


def test_a_kill_before_the_commit_loses_no_batch(store, memory):
    process = start_thinking(store)
    process.communicate(b"die\n")
    assert process.returncode == -signal.SIGKILL
    assert store.open(extractor=Extractor(LYON)).extract().added == 1
    assert facts(memory) == ["Lives in Lyon.", "Vegan."]


def test_two_processes_do_not_ask_about_one_batch(store, memory):
    process, second = start_thinking(store), Extractor(LYON)
    assert store.open(extractor=second).extract().pending == 1
    assert process.communicate(b"\n")[0] == b"1\n"
    assert store.open(extractor=second).extract().pending == 0
    assert second.requests == []
    assert facts(memory) == ["Lives in Lyon.", "Vegan."]


@pytest.mark.parametrize(
    "remove",
    [
        lambda memory: memory.forget(thread="t"),
        lambda memory: memory.forget(memory.recent(speaker="user")[0].id),
        lambda memory: memory.erase(),
        lambda memory: (memory.erase(), memory.write("Vegan."), say(memory, "I keep bees now.")),
    ],
    ids=["forget the thread", "forget the turn", "erase", "erase and begin again"],
)
def test_what_is_erased_while_it_thinks_gives_no_fact(store, memory, remove):
    process = start_thinking(store)
    remove(memory)
    assert process.communicate(b"\n" * 9)[0].endswith(b"0\n")
    assert not store.holds("Lyon")
