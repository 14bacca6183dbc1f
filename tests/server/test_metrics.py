"""/metrics, as Prometheus's own client library reads it."""

import pytest
from prometheus_client.parser import text_string_to_metric_families
from rest_caller import Caller
from speaking import call, headers_for, stateless

TOKEN = "only-for-the-tests-7f3a91"


@pytest.fixture
def server(site):
    site.env["MEMPIN_METRICS_TOKEN"] = TOKEN
    return site.serve()


def scrape(server):
    """Each sample's value, by its name and the values of its labels."""
    reply = server.request("GET", "/metrics", key=TOKEN)
    assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    families = list(text_string_to_metric_families(reply.body.decode()))
    assert all(family.documentation and family.type != "unknown" for family in families)
    samples = [sample for family in families for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert len(values) == len(samples)
    return values


def test_nobody_reads_them_by_default(site):
    reply = site.serve().request("GET", "/metrics", key=site.key())
    assert (reply.status, b"MEMPIN_METRICS_TOKEN" in reply.body) == (404, True)
    site.env["MEMPIN_METRICS_TOKEN"] = "short"
    assert "at least 16" in site.run("serve", "--port", "0", status=2)["message"]


def test_only_the_token_reads_them_and_it_reads_nothing_else(site, server):
    for wrong in (None, site.key(), TOKEN[:-1], TOKEN + "0", TOKEN.upper()):
        assert server.request("GET", "/metrics", key=wrong).status == 401
    assert server.request("GET", "/api/v1/memory/stats", key=TOKEN).status == 401
    assert TOKEN not in server.stop()


def test_they_count_requests_their_times_and_failed_calls(site, server):
    key = site.key("--domain", "ana", "--max-memories", "2")
    for text in ("One", "Two", "Three"):
        Caller(server, key).send("POST /memory/write", {"content": text})
    message = stateless(call("memory_write", content="Four"))
    assert server.request("POST", "/mcp", message, key, headers_for(message)).status == 200

    values, route = scrape(server), "/api/v1/memory/write"
    assert values["mempin_http_requests_total", route, "POST", "200"] == 2
    assert values["mempin_http_requests_total", route, "POST", "429"] == 1
    assert values["mempin_call_errors_total", "limit_reached"] == 2
    name = "mempin_http_request_duration_seconds"
    buckets = {float(k[2]): n for k, n in values.items() if k[:2] == (f"{name}_bucket", route)}
    assert list(buckets) == sorted(buckets)
    assert list(buckets.values()) == sorted(buckets.values())
    assert buckets[30] == buckets[float("inf")] == values[f"{name}_count", route] == 3
    assert values[("process_resident_memory_bytes",)] > 1e6


def test_they_hold_nothing_that_a_client_sent(site, server):
    made = site.run("--account", "zebra", "--domain", "zebra", "keys", "create", "--label", "zebra")
    caller = Caller(server, made["key"])
    memory = caller.write("A zebra.", metadata={"error": {"code": "zebra"}})
    caller("POST /operations/get", {"id": memory})
    for route in ("DELETE /memory/domain/zebra", "POST /operations/zebra", "ZEBRA /zebra?zebra"):
        caller.send(route)
    message = stateless(call("zebra"))
    server.request("POST", f"/{made['key']}/mcp", message, headers=headers_for(message))

    assert scrape(server)["mempin_http_requests_total", "-", "-", "404"] == 1
    text = server.request("GET", "/metrics", key=TOKEN).body.decode().lower()
    for private in ("zebra", made["key"], made["id"].lower(), memory, "127.0.0.1"):
        assert private not in text
