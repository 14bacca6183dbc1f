"""The server's limits where they rest on the store."""

from contextlib import closing

import pytest
from rest_caller import Caller
from serving import Site, eventually

TOKEN = "only-for-the-tests-7f3a91"
STATS = "/api/v1/memory/stats"


@pytest.fixture
def site(tmp_path, url):
    with Site(tmp_path) as site:
        site.env |= {"MEMPIN_URL": url, "MEMPIN_METRICS_TOKEN": TOKEN}
        yield site


def test_two_servers_hold_a_key_to_one_cap_on_bytes(site):
    key = site.key("--backend", "postgres", "--domain", "ana", "--max-bytes", "3000")
    first, second = (Caller(site.serve("--backend", "postgres"), key) for _ in range(2))
    kept, dropped = first.write("a" * 1000), second.write("b" * 1000)
    growth = "POST /operations/update", {"id": kept, "content": "a" * 2000}
    assert "max_bytes" in first.refusal("POST /memory/write", {"content": "c" * 1000})
    assert "max_bytes" in second.refusal(*growth)
    first(f"DELETE /memory/atoms/{dropped}")
    second(*growth)
    assert site.run("--backend", "postgres", "doctor")["ok"]


def test_a_flood_of_bad_keys_gets_one_lookup_at_a_time_and_gives_way(site, postgres, url, stack):
    key = site.key("--backend", "postgres")
    server = site.serve("--backend", "postgres", "--bad-key-limit", "1", "--max-connections", "8")
    assert server.request("GET", STATS).status == 401

    def metrics():
        reply = server.request("GET", "/metrics", key=TOKEN)
        assert reply.status == 200
        return reply.body.decode()

    with postgres.holding(url, "LOCK TABLE mempin.access_key"):
        sign_in = ("POST", "/sign-in", b"key=wrong", {"Origin": server.url})
        for request in [sign_in, ("GET", STATS, None, {"X-Api-Key": "wrong"})] * 6:
            flooding = stack.enter_context(closing(server.connect()))
            flooding.request(*request)
            metrics()  # By which time the server has read it.
        eventually(lambda: "\nmempin_calls_in_flight 1\n" in metrics())
    assert stack.enter_context(flooding.getresponse()).status == 429
    assert server.request("GET", STATS, key=key).status == 200
