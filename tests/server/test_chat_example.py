"""bindings/node/examples/chat in Chromium, with a mock of an OpenAI-compatible endpoint."""

import json
import re
import shutil
import subprocess
import threading
import uuid
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from headless import chromium
from playwright.sync_api import expect
from serving import ROOT, Reply, eventually

EXAMPLE = ROOT / "bindings/node/examples/chat"
START = [shutil.which("node"), EXAMPLE / "server.ts"]
KEY = "sk-of-the-mock"
MARKUP = "<img src=x onerror=alert(1)>"


def facts_of(brief):
    """Learns where the user lives, in place of what was known."""
    known = [fact["n"] for fact in brief["known"]]
    said = " ".join(turn["text"] for turn in brief["turns"] if turn["speaker"] == "user")
    found = list(re.finditer(r"I (?:live in|moved to) ([^.]+)", said))
    return [{"quote": m[0], "text": f"Lives in {m[1]}.", "replaces": known} for m in found[-1:]]


class Endpoint(ThreadingHTTPServer):
    """Its two kinds of call are "chat" and "extract". A test can hold or refuse either."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Completion)
        self.prompts = {"chat": [], "extract": []}
        self.gates = {"chat": threading.Event(), "extract": threading.Event()}
        self.refused = None
        self.release()

    def release(self):
        for gate in self.gates.values():
            gate.set()


class Completion(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert (self.path, body["model"]) == ("/v1/chat/completions", "mock")
        assert self.headers["Authorization"] == f"Bearer {KEY}"
        kind = "chat" if body.get("stream") else "extract"
        self.server.prompts[kind].append(body["messages"])
        self.send_response(400 if kind == self.server.refused else 200)
        self.end_headers()
        if kind == self.server.refused:
            self.write({"error": {"message": "no such model"}})
        elif kind == "chat":
            self.stream({"delta": {"content": "Noted: "}})
            self.server.gates[kind].wait()
            self.stream({"delta": {"content": MARKUP}, "finish_reason": "stop"})
        else:
            self.server.gates[kind].wait()
            facts = facts_of(json.loads(body["messages"][-1]["content"]))
            message = {"role": "assistant", "content": json.dumps({"facts": facts})}
            self.write({"choices": [{"message": message, "finish_reason": "stop"}]})

    def write(self, value):
        self.wfile.write(json.dumps(value).encode())

    def stream(self, choice):
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.release()
        server.shutdown()


@pytest.fixture
def settings(endpoint):
    url = f"http://127.0.0.1:{endpoint.server_port}/v1"
    return {"CHAT_URL": url, "CHAT_KEY": KEY, "CHAT_MODEL": "mock", "PORT": "0"}


@pytest.fixture
def url(settings, tmp_path):
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(
            START, cwd=tmp_path, env=settings, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            line = process.stdout.readline()
            assert line.startswith("Open http://127.0.0.1:"), (tmp_path / "log").read_text()
            yield line.split()[1]
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, url):
    faults = []
    with browser.new_page() as opened:
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        with opened.expect_response("**/profile"):
            opened.goto(url)
        yield opened
    assert faults == []


def submit(page, text):
    page.get_by_label("Message").fill(text)
    page.get_by_role("button", name="Send").click()


def say(page, text):
    """Waits until the page has asked for the profile, which it does once learning is over."""
    with page.expect_response("**/profile"):
        submit(page, text)


def new_chat(page):
    page.get_by_role("button", name="New chat").click()
    expect(page.get_by_role("log")).to_be_empty()


def expect_profile(page, *facts):
    starts = [re.compile(f"^{re.escape(fact)}") for fact in facts]
    expect(page.locator("#profile li")).to_have_text(starts)


def test_a_fact_is_learned_changed_known_in_the_next_chat_and_forgotten(page, endpoint):
    say(page, "I live in Lyon.")
    expect_profile(page, "Lives in Lyon.")
    say(page, "I moved to Porto.")
    expect_profile(page, "Lives in Porto.")
    roles = [message["role"] for message in endpoint.prompts["chat"][-1]]
    assert roles == ["system", "user", "assistant", "user"]

    new_chat(page)
    say(page, "Where do I live?")
    system, user = endpoint.prompts["chat"][-1]
    assert "Lives in Porto." in system["content"]
    assert "Lyon" not in json.dumps([system, user])

    page.reload()
    page.get_by_role("button", name="Forget: Lives in Porto.").click()
    expect_profile(page)
    say(page, "Where do I live, and where have I moved to?")
    assert not re.search("Porto|Lyon", json.dumps(endpoint.prompts["chat"][-1]))


def test_what_was_recalled_is_shown_and_all_text_stays_text(page, endpoint):
    say(page, f"I live in {MARKUP}.")
    say(page, f"Our cat Miso only eats tuna {MARKUP}")
    new_chat(page)
    say(page, f"What does our cat Miso eat? {MARKUP}")
    assert "only eats tuna" in json.dumps(endpoint.prompts["chat"][-1][-1])
    expect(page.locator("#recalled")).to_contain_text(f"only eats tuna {MARKUP}")
    expect_profile(page, f"Lives in {MARKUP}.")
    expect(page.locator("#messages p")).to_contain_text([MARKUP, MARKUP])
    expect(page.locator("img")).to_have_count(0)


def test_an_answer_streams_and_the_chat_goes_on_while_facts_are_learned(page, endpoint):
    for gate in endpoint.gates.values():
        gate.clear()
    submit(page, "I live in Lyon.")
    expect(page.locator("#messages p")).to_have_text(["I live in Lyon.", "Noted:"])
    endpoint.gates["chat"].set()
    eventually(lambda: endpoint.prompts["extract"])
    submit(page, "I moved to Porto.")
    expect(page.locator("#messages p").nth(3)).to_have_text(f"Noted: {MARKUP}")
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    endpoint.release()
    expect_profile(page, "Lives in Porto.")


def test_a_failing_endpoint_gives_a_plain_message_and_loses_nothing(page, endpoint, tmp_path):
    endpoint.refused = "chat"
    submit(page, "I live in Lyon.")
    expect(page.get_by_role("alert")).to_contain_text("The model did not answer.")
    expect(page.get_by_role("log")).to_be_empty()

    endpoint.refused = "extract"
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was learned")
    expect(page.locator("#messages p")).to_have_text(["I live in Lyon.", f"Noted: {MARKUP}"])

    endpoint.refused = None
    say(page, "Thanks.")
    expect_profile(page, "Lives in Lyon.")
    expect(page.get_by_role("alert")).to_be_empty()
    log = (tmp_path / "log").read_text()
    assert "no such model" in log
    assert "Lyon" not in log
    assert KEY not in log


def test_only_its_own_page_may_post_and_a_body_cannot_name_the_user(url, endpoint):
    def request(method, path, body=None, **headers):
        connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
        try:
            connection.request(method, path, body and json.dumps(body), headers)
            return Reply(connection.getresponse())
        finally:
            connection.close()

    own = url.rstrip("/")
    message = {"role": "user", "content": "I live in Lyon."}
    chat = {"thread": str(uuid.uuid4()), "messages": [message], "domain": "bo", "user": "bo"}
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://other.example"}):
        assert request("POST", "/chat", chat, **headers).status == 403
    assert request("GET", "/profile", Host="other.example").status == 403
    for body in (None, {"thread": 1}, chat | {"messages": [message | {"role": "system"}]}):
        assert request("POST", "/chat", body, Origin=own).status == 400
    assert request("GET", "/../server.ts").status == 404
    assert endpoint.prompts["chat"] == []

    assert request("POST", "/chat", chat, Origin=own).status == 200
    assert [fact["domain"] for fact in request("GET", "/profile").json] == ["me"]


@pytest.mark.parametrize("name", ["CHAT_URL", "CHAT_KEY", "CHAT_MODEL"])
def test_a_missing_setting_is_named(settings, name):
    del settings[name]
    done = subprocess.run(START, env=settings, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Set these three")
    assert name in done.stderr


def test_it_pins_the_versions_that_are_tested():
    example, tested = (json.loads((each / "package.json").read_text()) for each in (EXAMPLE, ROOT))
    pinned = example["dependencies"] | example["devDependencies"]
    assert pinned.items() <= tested["devDependencies"].items()
