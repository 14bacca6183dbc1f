"""The host's own HTTP client as the driver: `http` events out, and mempin_feed() back."""

import json

import pytest
from loopback import NO_RESULTS

GOOD = {"request": 1, "status": 200, "body": NO_RESULTS.decode()}


@pytest.fixture
def fetching(serve, host):
    server = serve()
    yield lambda **options: host().client(server.url, fetch=True, **options)
    assert not server.peers


def start_call(program):
    call = program.submit()
    assert program.event()["http"]["request"] == 1
    return call


def test_the_request_is_an_event(fetching):
    program = fetching()
    call = program.submit()
    request = program.event()["http"]
    assert (request["method"], request["max_bytes"]) == ("POST", 32 << 20)
    assert request["url"].endswith("/api/v1/recall")
    assert json.loads(request["body"])["query"] == "editor"
    program.do("feed", call, GOOD)
    assert "result" in program.event()


def test_a_doubled_answer_is_not_taken_for_the_retrys(fetching):
    program = fetching()
    call = start_call(program)
    busy = {"request": 1, "status": 429, "headers": {"Retry-After": "0"}}
    program.do("feed", call, busy)
    assert program.event()["http"]["request"] == 2
    program.do("feed", call, busy | {"status": 401})
    for _ in range(2):
        program.do("feed", call, GOOD | {"request": 2})
    assert "result" in program.event()
    assert program.do("wait", 0) is None


@pytest.mark.parametrize("limit", ["timeout_ms", "deadline_ms"])
def test_a_missing_answer_times_out_and_a_late_one_is_ignored(fetching, limit):
    program = fetching(**{limit: 100})
    call = program.submit()
    while "http" in (event := program.event()):
        pass
    assert event["error"]["code"] == "timeout"
    program.do("feed", call, GOOD)
    assert program.do("wait", 0) is None


def test_an_answer_for_no_waiting_request_is_ignored(fetching):
    program = fetching()
    call = start_call(program)
    program.do("feed", call + 1, GOOD)
    program.do("feed", call, GOOD | {"request": 2})
    program.do("cancel", call)
    program.do("feed", call, GOOD)
    assert program.event()["error"]["code"] == "cancelled"
    call = start_call(program)
    program.do("new_queue")
    program.do("feed", call, GOOD)
    assert program.do("wait", 0) is None


@pytest.mark.parametrize(
    "answer",
    ["", "{", "[]", "null", {}, {"status": "200"}, {"status": 7}, {"status": 2**32 + 200},
     {"failure": 1, "message": 2}],
    ids=str,
)  # fmt: skip
def test_a_malformed_answer_fails_the_request_at_once(fetching, answer):
    program = fetching()
    call = program.submit()
    while "http" in (event := program.event()):
        program.do("feed", call, answer)
    assert event["error"]["code"] == "network_error"


@pytest.mark.parametrize(
    ("failure", "words"),
    [("unreachable", "could not be reached"), ("cut_off", "no answer"), ("too_large", "32 MiB")],
)
def test_each_failure_is_reported_without_the_key(fetching, failure, words):
    program = fetching(api_key="past_sk_0c4d8e6b22")
    call = program.submit()
    while "http" in (event := program.event()):
        answer = {"failure": failure, "message": "bad header: past_sk_0c4d8e6b22"}
        program.do("feed", call, answer | {"request": event["http"]["request"]})
    assert words in event["error"]["message"]
    assert "0c4d8e6b22" not in json.dumps(event)


def test_a_child_cannot_answer_the_parents_request(fetching):
    program = fetching()
    call = start_call(program)
    program.do("fork")
    program.do("feed", call, GOOD)
    assert program.event()["error"]["code"] == "cancelled"
    assert program.do("exit") == 0
    program.do("feed", call, GOOD)
    assert "result" in program.event()
