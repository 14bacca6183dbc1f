"""The REST API, route by route: what it answers, and what it says of bad input."""

import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urlsplit

import pytest
from rest_caller import Caller, callers, contents
from sealing import lose_table
from serving import Site

NO_ID = "00000000-0000-7000-8000-000000000000"


@pytest.fixture
def ana(site):
    return callers(site, "ana")[0]


def test_a_memory_comes_back_as_it_was_written(ana, site):
    text, domain = ' Thé "vert"\n🍵 ', "team/a b?#%"
    fields = {"concepts": ["tea"], "domain": domain, "metadata": {"cups": [1, 0.1]}}
    written = ana("POST /memory/write", {"content": text, "external_ref": "r1", **fields})
    memory = written["atom_id"]
    assert written == {"stored": True, "atom_id": memory, "reason": "", "superseded": []}

    fields["content"] = text
    [hit] = ana("POST /memory/read", {"query": "tea", "strategy": "auto"})["items"]
    [entry] = ana("POST /memory/recent", {})["items"]
    atom = ana(f"GET /memory/atoms/{memory}")
    for shown in (hit, entry, atom):
        assert {name: shown[name] for name in fields} == fields
    assert (hit["atom_id"], entry["atom_id"], atom["id"]) == (memory,) * 3
    assert (hit["relevance"], atom["external_ref"]) == (1, "r1")
    assert site.run("--account", "ana", "recent")["items"][0]["timestamp"] == hit["created_at"]

    assert ana("GET /memory/stats")["domains"] == [domain]
    assert ana(f"DELETE /memory/domain/{quote(domain, safe='')}")["deleted"] == 1
    assert ana("GET /memory/stats")["total_atoms"] == 0


def test_writing_again_stores_nothing(ana):
    memory = ana.write("Likes tea.", external_ref="r1")
    again = ana("POST /memory/write", {"content": "Likes tea.", "external_ref": "r1"})
    assert (again["stored"], again["atom_id"]) == (False, memory)
    clash = ana.refusal("POST /memory/write", {"content": "Hates tea.", "external_ref": "r1"})
    assert clash.startswith("409 CONFLICT this `external_ref` already names other content")
    assert ana.recent() == ["Likes tea."]


@pytest.mark.parametrize("ref", [None, "r1"])
def test_retries_that_overlap_or_reach_another_server_store_once(ana, site, ref):
    old = ana.write("Lives in Lisbon.")
    servers = [ana.server, site.serve()]
    item = {"content": "Lives in Porto.", "external_ref": ref, "supersedes": [old]}
    batch = {"items": [{"content": "Likes tea.", "external_ref": ref and "r2"}, item]}

    def attempt(n):
        server, marker = servers[n % 2], {"Idempotency-Key": "batch-1"}
        if n % 3 == 0:
            return [server.request("POST", "/api/v1/memory/write", item, ana.key).json]
        reply = server.request("POST", "/api/v1/memory/write-batch", batch, ana.key, marker)
        return reply.json["results"]

    with ThreadPoolExecutor(12) as pool:
        rows = [row for rows in pool.map(attempt, range(12)) for row in rows]
    assert sum(row["stored"] for row in rows) == len({row["atom_id"] for row in rows}) == 2
    assert sorted(ana.recent()) == ["Likes tea.", "Lives in Porto."]


@pytest.mark.parametrize("route", ["write", "write-batch", "write_batch"])
@pytest.mark.parametrize("fate", ["deleted", "superseded", "erased"])
def test_a_retry_with_its_idempotency_key_revives_nothing(ana, site, route, fate):
    def send(server, marker, content="Lives in Lisbon."):
        body = {"content": content}
        body = body if route == "write" else {"items": [{"content": "Likes tea."}, body]}
        path = f"/api/v1/memory/{route}"
        reply = server.request("POST", path, body, ana.key, {"Idempotency-Key": marker})
        return reply.json.get("results", [reply.json])[-1]

    marker = "k" * 239 + "1"
    memory = send(ana.server, marker)["atom_id"]
    if fate == "superseded":
        ana.write("Lives in Porto.", supersedes=[memory])
    else:
        ana(f"DELETE /memory/{'domain/general' if fate == 'erased' else f'atoms/{memory}'}")
    before = ana.recent()
    again = send(site.serve(), marker)
    assert (again["stored"], again["atom_id"]) == (False, memory)
    assert send(ana.server, marker, "Lives in Faro.")["code"] == "CONFLICT"
    assert "240" in send(ana.server, marker + "1")["message"]
    assert ana.recent() == before
    assert send(ana.server, "k" * 239 + "\xe9")["stored"]


def test_half_a_surrogate_pair_is_mended_in_text_alone(ana):
    sent = {
        "gift wrap \ud83c please": "gift wrap \ufffd please",
        "\udf75\ud83c🍵\ud83c": "\ufffd\ufffd🍵\ufffd",
        "\\ud83c \\\ud83c": "\\ud83c \\\ufffd",
    }
    for text, kept in sent.items():
        assert ana(f"GET /memory/atoms/{ana.write(text, domain='🍵')}")["content"] == kept
    assert ana.read("gift \ud83c", domain="🍵") == ["gift wrap \ufffd please"]
    ana.write("Whole.", domain="\ufffd")
    assert ana.recent(domain="\ufffd") == ["Whole."]
    assert "surrogate" in ana.refusal("POST /memory/recent", {"domain": "\ud83c"})


def test_a_domain_is_never_a_pattern_and_a_number_is_its_digits(ana):
    domains = ["*", "%", "u1", "u10", "a/b", "7"]
    ana("POST /memory/write-batch", {"items": [{"content": d, "domain": d} for d in domains]})
    assert ana.recent(domain=7, limit=None, since="") == ["7"]
    for domain in domains:
        assert ana.recent(domain=domain) == [domain]
        assert ana(f"DELETE /memory/domain/{quote(domain, safe='')}")["deleted"] == 1


def test_a_deleted_memory_is_told_from_a_missing_route(ana):
    route = f"/memory/atoms/{ana.write('Likes tea.')}"
    assert [ana(f"DELETE {route}")["deleted"] for _ in range(2)] == [1, 0]
    assert ana.refusal(f"GET {route}").startswith("404 NOT_FOUND")
    missing = ana.send("GET /memory/nothing")
    assert (missing.status, missing.json) == (404, {"detail": "Not Found"})


@pytest.mark.parametrize("route", ["POST /memory/write-batch", "POST /memory/write_batch"])
def test_a_batch_is_stored_whole_or_not_at_all(ana, route):
    items = [{"content": "One", "external_ref": "r1"}, {"content": "Two"}, {"content": "Two"}]
    answer = ana(route, {"items": items})
    assert (answer["total_count"], answer["stored_count"]) == (3, 2)
    assert [(row["index"], row["stored"]) for row in answer["results"]] == [(0, 1), (1, 1), (2, 0)]
    items = [{"content": "Three"}, {"content": "Four", "external_ref": "r1"}]
    clash = ana.refusal(route, {"items": items})
    assert clash.startswith("409 CONFLICT items[1]: this `external_ref`")
    assert ana.recent() == ["Two", "One"]


def test_the_feed_keeps_to_its_limit_and_ends(ana):
    ana("POST /memory/write-batch", {"items": [{"content": str(n)} for n in range(5)]})
    pages, cursor = [], None
    while cursor or not pages:
        page = ana("POST /memory/recent", {"limit": 2, "cursor": cursor})
        pages.append(contents(page))
        cursor = page["next_cursor"]
        assert cursor is None or re.fullmatch(r"[A-Za-z0-9_=-]{1,512}", cursor)
    assert pages == [["4", "3"], ["2", "1"], ["0"]]
    assert ana("POST /memory/recent", {"until": "2001-01-01"}) == {"items": [], "next_cursor": None}


def test_a_read_can_leave_out_weak_and_linked_hits(ana):
    match, linked = "Deploys on Fridays.", "The blue pool is the fastest."
    ana.write(linked, concepts=["runner"], domain="work")
    ana.write(match, concepts=["deploy", "runner"], domain="work")
    hits = ana("POST /memory/read", {"query": "deploy"})["items"]
    assert [hit["source"] for hit in hits] == ["match", "hebbian_retrieval"]
    assert ana.read("deploy") == [match, linked]
    for narrowing in ({"include_associations": False}, {"min_relevance": 1}, {"top_k": 1}):
        assert ana.read("deploy", **narrowing) == [match]
    assert ana.read("deploy", domain="general") == []


def test_valence_is_what_feedback_has_left(ana):
    ana.write("The blue pool is the fastest.", concepts=["runner"])
    ana.write("Deploys on Fridays.", concepts=["deploy", "runner"])
    ana.write("Never rated.")

    def hits():
        return ana("POST /memory/read", {"query": "deploy"})["items"]

    match, linked = hits()
    assert [match["valence"], linked["valence"]] == [0, 0]
    ana("POST /memory/feedback", {"atom_ids": [match["atom_id"]], "outcome": 1})
    ana("POST /memory/feedback", {"atom_ids": [linked["atom_id"]], "outcome": 0.5})
    assert [hit["valence"] for hit in hits()] == [0.5, 0.25]
    assert ana(f"GET /memory/atoms/{match['atom_id']}")["valence"] == 0.5
    assert ana("GET /memory/stats")["avg_valence"] == 0.25


def test_a_rooms_rules_come_with_the_words_that_clients_look_for(site):
    ana, ben = callers(site, "ana", "ben")
    room = ana("POST /memory/rooms", {"name": "Launch"})
    inside = {"domain": room["address"]}
    invites = f"POST /memory/rooms/{room['room_id']}/invites"

    def assert_forbidden(words, route, body):
        said = ben.refusal(route, body)
        assert said.startswith("403 FORBIDDEN")
        assert words in said

    ana.write("Ships in May.", **inside)
    assert ana.refusal("POST /memory/rooms", {"name": "Launch"}).startswith("409 CONFLICT")
    assert_forbidden("not an active member", "POST /memory/recent", inside)

    invitation = ana(invites, {"scope": "read"})
    assert invitation["join_url"].startswith(ana.server.url)
    join = "POST " + urlsplit(invitation["join_url"]).path.removeprefix("/api/v1")
    assert [ben(join)["already_member"] for _ in range(2)] == [False, True]
    [entry] = ben("POST /memory/recent", inside)["items"]
    assert entry["provenance"] == {"principal": "ana", "agent_name": "ana"}
    assert ben.recent(**inside, exclude_author="ana") == ben.recent() == []
    assert_forbidden("read-only", "POST /memory/write", {"content": "Ships in June.", **inside})
    assert_forbidden("own this room", invites, {})
    assert_forbidden("own this room", f"DELETE /memory/domain/{room['address']}", None)

    site.run("--account", "ana", "rooms", "archive", room["room_id"], "--yes")
    assert_forbidden("archiv", "POST /memory/read", {"query": "ships", **inside})
    assert [listed["archived"] for listed in ana("GET /memory/rooms")] == [True]
    assert invitation["code"] not in ana.server.stop()


def test_a_full_domain_is_not_worth_a_retry(site):
    key = site.key("--domain", "ana", "--max-memories", "1")
    ana = Caller(site.serve(), key)
    assert ana.write("One") == ana.write("One")
    reply = ana.send("POST /memory/write", {"content": "Two"})
    assert (reply.status, reply.json["code"]) == (429, "RATE_LIMITED")
    assert (reply.json["retryable"], reply.headers["Retry-After"]) == (False, None)


def test_too_many_requests_are_worth_a_retry(site):
    key = site.key()
    ana = Caller(site.serve("--rate-limit", "1"), key)
    ana("GET /memory/stats")
    reply = ana.send("GET /memory/stats")
    assert (reply.status, reply.json["code"]) == (429, "RATE_LIMITED")
    assert reply.json["retryable"] is True
    assert reply.headers["Retry-After"].isdigit()


def test_health_needs_no_key_and_a_broken_store_shows_no_path(ana, site):
    def health():
        paths = ["/api/v1/health", "/api/v1/ready", "/api/v1/health/ready"]
        return [ana.server.request("GET", path) for path in paths]

    well = health()
    assert [reply.status for reply in well] == [200] * 3
    assert (well[0].json["status"], well[2].json["checks"]) == (
        "ok",
        {"database": True, "writable": True},
    )

    lose_table(site.store, "memory")
    failed = ana.send("POST /memory/write", {"content": "Likes tea."})
    ill = health()
    assert [reply.status for reply in (failed, *ill)] == [500, 503, 503, 503]
    assert failed.json["code"] == "INTERNAL"
    assert (ill[0].json["database"], ill[2].json["ready"]) == (False, False)
    assert not any(site.store.name.encode() in reply.body for reply in (failed, *ill))
    assert str(site.store) in ana.server.stop()


@pytest.fixture(scope="module")
def clumsy(tmp_path_factory):
    """A caller that must never manage to store anything."""
    with Site(tmp_path_factory.mktemp("clumsy")) as site:
        yield callers(site, "ana")[0]


WRITE, BATCH, READ = "POST /memory/write", "POST /memory/write-batch", "POST /memory/read"
FEED, RATE, GRAPH = "POST /memory/recent", "POST /memory/feedback", "POST /memory/graph"
ROOMS, JOIN = "POST /memory/rooms", "POST /memory/rooms/join"
INVITE = "POST /memory/rooms/room_1/invites"
BAD_BODIES = {
    b'{"content": "private': "is not valid JSON",
    b'{"content": "private \\ud83c\\ud': "is not valid JSON",
    b'{"content": "private \\ud83c': "is not valid JSON",
    b'{"content": "private \xff"}': "is not UTF-8",
    b'{"content": "private \\u0000"}': "holds a NUL",
    b'{"domain": "private", "domain": "b"}': "gives a field twice",
    b'{"limit": 1e999}': "too large",
    b'["private"]': "send a JSON object",
    b"null": "send a JSON object",
}


@pytest.mark.parametrize("route", [WRITE, BATCH, READ, FEED, RATE, GRAPH, ROOMS, JOIN, INVITE])
def test_a_body_that_is_no_json_object_is_refused_and_not_quoted(clumsy, route):
    for body, words in BAD_BODIES.items():
        said = clumsy.refusal(route, body)
        assert said.startswith("400 VALIDATION_ERROR")
        assert words in said
        assert "private" not in said


BAD_REQUESTS = [
    (WRITE, None, 400, "`content`"),
    (WRITE, {"content": " "}, 400, "`content`"),
    (WRITE, {"content": "a" * (2**20 + 1)}, 413, "1 MiB"),
    (WRITE, {"content": "a", "domian": "b"}, 400, "unknown field `domian`"),
    (WRITE, {"content": "a", "\x1b[2J": 1}, 400, "unknown field `...`"),
    (WRITE, {"content": "a", "external_ref": True}, 400, "`external_ref`"),
    (WRITE, {"content": "a", "external_ref": "\ud83c"}, 400, "`external_ref` holds half"),
    (WRITE, {"content": "a", "supersedes": [NO_ID]}, 404, "supersede"),
    (WRITE, {"content": "a", "domain": " xroom:room_1"}, 400, "invalid room address"),
    (WRITE, {"content": "a", "domain": "xroom:room_1"}, 404, "no such room"),
    (BATCH, {"items": []}, 400, "1 to 500"),
    (BATCH, {"items": [{"content": "a"}] * 501}, 400, "1 to 500"),
    (BATCH, {"items": [{"content": "a"}], "domain": "b"}, 400, "unknown field `domain`"),
    (BATCH, {"items": [{"content": "a"}, "b"]}, 400, "items[1]: send a JSON object"),
    (BATCH, {"items": [{"content": "a"}, {}]}, 400, "items[1]: `content`"),
    (BATCH, {"items": [{"content": "a", "domain": "XROOM:a"}]}, 400, "invalid room address"),
    (BATCH, {"items": [{"content": "a", "domain": "\ud83c"}]}, 400, "`domain` holds half"),
    (BATCH, {"items": [{"content": "a", "userId": "b"}]}, 400, "items[0]: unknown field `userId`"),
    (WRITE, {"content": "a", "author": {"principal": "b"}}, 400, "unknown field `author`"),
    (WRITE, {"content": "a", "idempotency_key": "b"}, 400, "unknown field `idempotency_key`"),
    *[
        (READ, {"query": "a", name: None}, 400, f"unknown field `{name}`")
        for name in ("Tenant", "container_tag", "domains", "filters", "author_principal")
    ],
    (READ, {}, 400, "`query`"),
    (READ, {"query": "a", "top_k": 501}, 400, "`top_k`"),
    (READ, {"query": "a", "min_relevance": 2}, 400, "`min_relevance`"),
    (READ, {"query": "a", "include_associations": "no"}, 400, "`include_associations`"),
    (READ, {"query": "a", "include_history": 1}, 400, "`include_history`"),
    (READ, {"query": "a", "domain": None}, 400, "`domain`"),
    (READ, {"query": "a", "since": "2026-02-01", "until": "2026-01-01"}, 400, "`since`"),
    (FEED, {"cursor": "a"}, 400, "`cursor`"),
    (FEED, {"limit": 0}, 400, "`limit`"),
    (FEED, {"domain": ""}, 400, "`domain`"),
    (RATE, {"outcome": 1}, 400, "`atom_ids`"),
    (RATE, {"atom_ids": [NO_ID], "outcome": 2}, 400, "`outcome`"),
    (GRAPH, {"seeds": []}, 400, "`seeds`"),
    (GRAPH, {"seeds": ["a"], "hops": 2}, 400, "unknown field `hops`"),
    (ROOMS, {"name": "a" * 201}, 400, "`name`"),
    (INVITE, {"scope": "all"}, 400, "`scope`"),
    (INVITE, {"room_id": "room_2"}, 400, "unknown field `room_id`"),
    (INVITE, {}, 404, "no such room"),
    (JOIN, {}, 400, "`code`"),
    (JOIN, {"code": "mnvr_1"}, 404, "no invitation"),
    (JOIN + "/mnvr_1", None, 404, "no invitation"),
    ("GET /memory/atoms/1", None, 404, "no memory"),
    ("DELETE /memory/atoms/%FF", None, 400, "UTF-8"),
    ("DELETE /memory/domain/%20", None, 400, "`domain`"),
    ("DELETE /memory/domain/a%00b", None, 400, "NUL"),
    ("POST /memory/stats", {}, 405, "GET"),
    ("DELETE /vault/secrets", None, 405, "GET"),
]


@pytest.mark.parametrize("case", BAD_REQUESTS, ids=lambda case: f"{case[0]} {case[3]}")
def test_a_bad_request_is_refused_in_the_apis_own_terms(clumsy, case):
    route, body, status, words = case
    said = clumsy.refusal(route, body)
    assert said.startswith(f"{status} {'NOT_FOUND' if status == 404 else 'VALIDATION_ERROR'}")
    assert words in said
    assert clumsy.recent() == clumsy("GET /memory/rooms") == []


def test_an_operation_takes_and_gives_its_own_fields(site):
    ana, ben = callers(site, "ana", "ben")
    chat = {"domain": "home", "thread": "a"}
    ana("POST /operations/capture", chat | {"messages": [{"role": "user", "text": "I keep bees."}]})
    ana.write("Likes bees.", domain="home", metadata={"n": 2})
    assert ana.read("bees", thread="a") == ["I keep bees."]
    assert ana.recent(where={"n": {"$gt": 1}}) == ["Likes bees."]
    assert ana("POST /operations/threads", {})["items"][0]["turns"] == 1
    assert ben("POST /operations/forget", chat) == {"erased": 0}
    assert ana.refusal("POST /operations/forget", chat | {"thread": None}).startswith("400")
    assert ana("POST /operations/forget", chat) == {"erased": 1}


def test_no_operation_reaches_a_file_or_another_account(ana):
    assert ana.send("POST /operations/import", {"path": "notes.md"}).status == 404
    assert ana.refusal("POST /operations/sweep", {"all_accounts": True}).startswith("403")


def test_a_confined_key_operates_in_its_domain_alone(site):
    key = site.key("--domain", "ana")
    ana = Caller(site.serve(), key)
    record = {"content": "Dark", "ref": "theme"}
    assert ana("POST /operations/put", record)["domain"] == "ana"
    assert ana.refusal("POST /operations/put", record | {"domain": "ben"}).startswith("403")
