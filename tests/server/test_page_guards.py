"""What the page refuses, and what it offers in front of a hosted backend's loopback mock."""

import html
import json
import re
import threading
from contextlib import ExitStack, closing
from http.client import IncompleteRead
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browsing import ANA, Visitor, exported, fill, id_of, signed_up
from serving import Reply

CHANGES = [
    "/memories",
    "/edit",
    "/star",
    "/restore",
    "/delete",
    "/delete-chat",
    "/import",
    "/erase",
]


def stored(site):
    return sorted(memory["content"] for memory in site.run("recent")["items"])


def test_sign_up_is_off_unless_asked_for(site):
    visitor = Visitor(site.serve())
    assert b"/sign-up" not in visitor.get("/").body
    assert visitor.post("/sign-up").status == 403
    assert site.run("keys", "list")["keys"] == []


def test_sign_ups_are_apart_capped_and_limited_for_each_address(site):
    proxy = ("--behind-proxy", "--public-url", "https://memory.example")
    visitor = Visitor(site.serve("--signup", "--signups-per-hour", "2", *proxy))

    def sign_up(address):
        headers = {"Origin": "https://memory.example", "X-Forwarded-For": address}
        return visitor.post("/sign-up", headers)

    replies = [sign_up(f"192.0.2.{n}") for n in (1, 1, 1, 2)]
    assert [reply.status for reply in replies] == [303, 303, 429, 303]
    assert 1700 < int(replies[2].headers["Retry-After"]) <= 1800
    assert b"too many sign-ups" in replies[2].body
    assert replies[0].headers["Set-Cookie"].endswith("; Secure")
    keys = site.run("keys", "list")["keys"]
    assert [key["max_memories"] for key in keys] == [2000] * 3
    assert len({key["account"] for key in keys}) == len({key["domain"] for key in keys}) == 3


def test_a_sign_up_never_replaces_the_key_in_the_cookie(site):
    reply = Visitor(site.serve("--signup"), site.key(*ANA)).post("/sign-up")
    assert (reply.status, reply.headers["Set-Cookie"]) == (303, None)
    assert len(site.run("keys", "list")["keys"]) == 1


def test_only_a_visitor_manages_keys_and_only_from_the_page(site):
    server = site.serve("--signup", "--signups-per-hour", "2")
    visitor, ana = signed_up(server), Visitor(server, site.key(*ANA))
    for path in ("/new-key", "/revoke-others", "/close"):
        assert path.encode() not in ana.get("/connect").body + ana.get("/data").body
        assert ana.post(path, token=ana.token(), confirm="close").status == 403
        assert visitor.post(path, confirm="close").status == 403
    cookie = visitor.post("/new-key", token=visitor.token()).headers["Set-Cookie"]
    renewed = Visitor(server, re.search(r"mpk_\w+", cookie)[0])
    assert renewed.post("/new-key", token=renewed.token()).status == 429
    assert [key["revoked"] for key in site.run("keys", "list")["keys"]] == [False] * 3


def test_a_form_from_elsewhere_changes_nothing(site):
    memory, key = site.run(*ANA, "write", "Likes tea")["id"], site.key(*ANA)
    server = site.serve("--signup", "--allow-origin", "https://app.example")
    ana, others = Visitor(server, key), Visitor(server, site.key("--domain", "ben")).token()
    fields = {"id": memory, "content": "Changed", "confirm": "erase", "key": key}
    elsewhere = [{"Origin": origin} for origin in ("https://app.example", "null")]
    replies = []
    for path in CHANGES:
        replies += [ana.post(path, **fields)]
        replies += [ana.post(path, token=token, **fields) for token in ("", others)]
        replies += [ana.post(path, sent, token=ana.token(), **fields) for sent in elsewhere]
    for path in ("/sign-up", "/sign-in", "/sign-out"):
        replies += [Visitor(server).post(path, sent, **fields) for sent in ({}, *elsewhere)]
    assert {(reply.status, reply.headers["Set-Cookie"]) for reply in replies} == {(403, None)}
    assert stored(site) == ["Likes tea"]


def test_a_confined_key_reaches_no_other_domain(site):
    bens = site.run("--domain", "ben", "write", "Likes coffee", "--thread", "t")["id"]
    ana = Visitor(site.serve(), site.key(*ANA))
    for path in (
        "/memories?",
        "/memories?q=likes&",
        f"/edit?id={bens}&",
        f"/memory?id={bens}&",
        f"/chat?id={bens}&",
        "/chat?thread=t&",
        "/chats?",
        "/documents?",
        "/download?",
        "/domains?",
    ):
        assert b"coffee" not in ana.get(path).body
        assert ana.get(f"{path}domain=ben").status == 403
    fields = {"token": ana.token(), "id": bens, "content": "Changed", "confirm": "erase"}
    fields["thread"] = "t"
    assert b"coffee" not in ana.post("/try", token=ana.token(), message="Likes").body
    paths = dict(zip(CHANGES, [303, 404, 404, 404, 303, 303, 400, 303], strict=True))
    assert {ana.post(f"{path}?domain=ben", **fields).status for path in paths} == {403}
    assert {path: ana.post(f"{path}?domain=ana", **fields).status for path in paths} == paths
    assert stored(site) == ["Likes coffee"]


def test_no_form_or_address_ignores_a_user(site):
    site.run(*ANA, "write", "Likes tea")
    owner = Visitor(site.serve(), site.key())
    fields = {"token": owner.token("/memories?domain=ana"), "confirm": "erase"}
    assert owner.post("/erase?domain=ana", domain="ben", **fields).status == 400
    assert owner.post("/erase?domain=ana&user_id=ben", **fields).status == 400
    assert [owner.get(f"/download?{q}").status for q in ("user_id=ben", "domain=")] == [400, 400]
    assert Visitor(owner.server).get("/?utm_source=mail").status == 200
    assert stored(site) == ["Likes tea"]


def test_a_key_that_no_longer_works_is_signed_out(site):
    revoked = site.run("keys", "create", *ANA)
    site.run("keys", "revoke", revoked["id"])
    server = site.serve(*ANA)
    for key, status in ((revoked["key"], 401), (site.key("--domain", "ben"), 403)):
        reply = Visitor(server, key).get("/memories")
        assert reply.status == status
        assert reply.headers["Set-Cookie"].startswith("mempin_key=; Path=/; Max-Age=0")
        assert b'action="/sign-in"' in reply.body


def test_every_view_has_the_strict_policy_and_only_one_the_key(site):
    key = site.key(*ANA)
    ana = Visitor(site.serve(), key)
    views = "/memories /chats /chat /documents /try /connect /data /edit /personal-url"
    for path in (*views.split(), "/assets/layout.html", f"/{key}/x"):
        reply = ana.get(path)
        policy = dict(p.split(" ", 1) for p in reply.headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
        assert set(policy.values()) == {"'none'", "'self'"}
        assert reply.headers["Cache-Control"] == "no-store"
        assert reply.headers["Referrer-Policy"] == "strict-origin"
        assert (key.encode() in reply.body) == (path == "/connect")
    assert ana.server.request("GET", "/nothing").json["error"]["code"] == "not_found"


def test_bad_input_is_refused_with_its_cause(site):
    ana = Visitor(site.serve(), site.key(*ANA))
    token = ana.token()
    for field in (b"content=%ff", b"content=%", b"content=a%00b", b"content=a\0b", b"a&" * 99):
        body = f"token={token}&".encode() + field
        reply = ana.server.request("POST", "/memories", body, headers=ana.headers)
        assert (reply.status, b"not URL-encoded" in reply.body) == (400, True)
    assert b"needs some text" in ana.post("/memories", token=token, content=" \r\n").body
    huge = "a" * (2**20 + 1)
    reply = ana.post("/memories", token=token, content=huge)
    assert (reply.status, huge.encode() in reply.body) == (413, True)
    assert ana.get("/memories?cursor=x").status == 400
    assert ana.post("/delete-chat", token=token, thread="").status == 400
    elsewhere = ana.post("/delete?in=/example.com&at=x", token=token, id="none")
    assert elsewhere.headers["Location"] == "/memories"
    ana.headers["Cookie"] += "; mempin_done=Call-us"
    assert b"Call-us" not in ana.get("/memories").body
    assert stored(site) == []


def test_an_upload_names_no_path_and_stays_inside_the_pin(site):
    secret = site.folder / "MEMORY.md"
    secret.write_text("- The operator's own")
    ana = Visitor(site.serve(), site.key(*ANA))
    for field in ("path", "file"):
        assert ana.post("/import", token=ana.token(), **{field: str(secret)}).status == 400
    assert ana.upload(str(secret), b"").status == 400
    assert ana.upload(str(secret), b"- Likes tea").status == 303
    assert ana.upload("ben.jsonl", b'{"content": "Likes milk", "domain": "ben"}').status == 303
    assert stored(site) == ["Likes milk", "Likes tea"]
    assert [domain["name"] for domain in site.run("stats")["domains"]] == ["ana"]


def test_an_upload_replaces_no_other_of_its_name(site):
    ana = Visitor(site.serve(), site.key(*ANA))
    for text in (b"Feed the cat.", b"Water the fern.", b"Feed the cat."):
        assert ana.upload("Notes.md", text, format="document").status == 303
    assert stored(site) == ["Feed the cat.", "Water the fern."]


def test_an_upload_keeps_to_the_keys_caps_and_limits(site):
    server = site.serve("--signup")
    ana = Visitor(server, site.key(*ANA, "--max-memories", "2"))
    assert b"no room for all of it" in ana.upload("MEMORY.md", b"- a\n- b\n- c\n").body
    assert ana.upload("a.json", b"[" + b"{}," * 300_000 + b"{}]").status == 413
    visitor = signed_up(server)
    assert visitor.upload("a.txt", b"a" * 140_000).status == 413
    blank_rows = b"text,tags\n" + b",\n" * 1500
    assert [visitor.upload("a.csv", blank_rows).status for _ in range(2)] == [303, 429]
    assert site.run("stats")["memories"] == 0


def test_no_way_of_writing_a_file_hides_its_values_from_the_limit(site):
    ana = Visitor(site.serve(), site.key(*ANA))
    many = "[" + "{}," * 130_000 + "{}]"
    assert ana.upload("a.csv", f'text,metadata\nTea,"{many}"'.encode()).status == 413
    assert ana.upload("a.json", json.dumps([many]).encode()).status == 413
    assert ana.upload("MEMORY.md", b"- Tea" + b"\r" * 260_000).status == 413
    assert ana.upload("a.txt", "Tea".encode("cp037"), encoding="IBM037").status == 400
    assert stored(site) == []
    prose = json.dumps({"content": "a, " * 260_000})
    assert ana.upload("a.json", prose.encode()).status == 303


def test_an_upload_cannot_hide_text_from_the_cap_in_a_quote(site):
    record = json.dumps(exported(0, "Tea", source={"id": id_of(1), "quote": "a" * 5000})).encode()
    server = site.serve()
    capped = Visitor(server, site.key(*ANA, "--max-bytes", "1000"))
    assert (capped.upload("a.jsonl", record).status, stored(site)) == (413, [])
    assert Visitor(server, site.key(*ANA)).upload("a.jsonl", record).status == 303


def test_a_sign_up_can_import_a_file_that_costs_over_a_minutes_allowance(site):
    visitor = signed_up(site.serve("--signup"))
    download = "".join(f"{json.dumps(exported(n, f'Fact {n}'))}\n" for n in range(800)).encode()
    assert visitor.upload("memories.jsonl", download).status == 303
    again = visitor.upload("memories.jsonl", download)
    assert (again.status, b"Wait a minute" in again.body) == (429, True)


def test_a_sign_up_pays_for_each_tag(site):
    visitor = signed_up(site.serve("--signup"))
    fields = {"token": visitor.token(), "content": "Tea", "tags": "a\n" * 5000}
    assert [visitor.post("/memories", **fields).status for _ in range(2)][1] == 429


def test_a_draft_comes_back_with_no_other_field(site):
    server = site.serve()
    fields = {"content": "Likes tea", "back": "//elsewhere", "place": "/elsewhere"}
    for key in ("", site.key(*ANA)):
        page = Visitor(server, key).post("/memories", **fields).body
        assert (b"Likes tea" in page, b"/elsewhere" in page) == (True, False)


def test_a_draft_that_is_resumed_with_a_wider_key_says_where_it_will_go(site):
    page = Visitor(site.serve()).post("/sign-in", key=site.key(), content="Likes tea").body
    assert b"New memory in <bdi>general</bdi>" in page


def test_after_signing_out_an_old_sign_up_form_gives_nobody_that_key(site):
    server = site.serve("--signup")

    def sign_up():
        cookie = Visitor(server).post("/sign-up", once="0" * 32).headers["Set-Cookie"]
        return re.search(r"mpk_\w+", cookie)[0]

    key = sign_up()
    Visitor(server, key[:-1]).post("/sign-out")
    assert sign_up() == key
    Visitor(server, key).post("/sign-out")
    assert sign_up() != key


def test_starring_from_a_stale_list_says_that_the_fact_is_outdated(site):
    fill(site, [exported(0, "Lives in Oslo", superseded_by=id_of(1)), exported(1, "Lives in Rome")])
    ana = Visitor(site.serve(), site.key(*ANA))
    reply = ana.post("/star", token=ana.token(), id=id_of(0), standing="yes")
    assert reply.headers["Set-Cookie"].startswith("mempin_done=outdated")


@pytest.mark.parametrize("scope", ["read", "read_write"])
@pytest.mark.parametrize("is_confined", [False, True])
def test_a_guest_of_a_room_changes_nothing_of_anothers(site, scope, is_confined):
    made = site.run("--account", "ben", "rooms", "create", "Choir")
    code = site.run("--account", "ben", "rooms", "invite", made["room_id"], "--scope", scope)[
        "code"
    ]
    site.run("rooms", "join", code)
    room = ("--domain", made["address"])
    source = {"id": id_of(0), "quote": "at six"}
    records = [
        exported(0, "We sing at six", speaker="user", thread="t"),
        exported(1, "Starts at five", superseded_by=id_of(2)),
        exported(2, "Starts at six", thread="t", source=source),
    ]
    fill(site, records, "--account", "ben", *room)
    before = site.run(*room, "recent", "--include-superseded")
    guest = Visitor(site.serve(), site.key(*room) if is_confined else site.key())
    query = f"?domain={made['address']}"

    page = guest.get(f"/memories{query}").body.decode()
    signs = {"Choir", "From a chat:", "You said", "/edit", "/delete", "Remember<"}
    offered = {"Choir", "From a chat:"} | ({"Remember<"} if scope == "read_write" else set())
    if not is_confined:  # Such a key cannot list rooms, so the page does not know its role.
        assert {sign for sign in signs if sign in page} == offered

    token = guest.token(f"/try{query}")
    fields = {"token": token, "content": "Changed", "thread": "t", "confirm": "erase"}
    for path in ("/edit", "/star", "/restore", "/delete", "/erase"):
        assert guest.post(path + query, id=id_of(1), **fields).status == 403, path
    guest.post(f"/delete-chat{query}", **fields)
    forged = json.dumps(exported(9, "Sings at six", source=source, writer="ben")).encode()
    assert guest.upload("a.jsonl", forged, query).status == (403 if scope == "read" else 303)
    guest.post(f"/delete{query}", token=token, id=id_of(9))
    assert site.run(*room, "recent", "--include-superseded") == before


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("export.zip", b"PK\x03\x04rest", "Unzip it"),
        ("a.pdf", b"%PDF-1.7", "Save it as plain text"),
        ("a.txt", b"caf\xe9 au lait", "choose its alphabet"),
        ("a.csv", b"one,two\n1,2\n", "name that column"),
        ("a.csv", b"binary,two\n1,2\n", "name that column"),
        ("a.csv", b"text,date\nTea,02.04.2024\n", "choose their order"),
        ("a.jsonl", b'{"content": "a"}\n{"content": ', "exporting it again. See line 2."),
        ("a.json", b'[{"text":"a","user_id":"1"},{"text":"b","user_id":"2"}]', "several people"),
    ],
)
def test_a_file_that_is_refused_is_explained_in_plain_words(site, name, data, words):
    reply = Visitor(site.serve(), site.key(*ANA)).upload(name, data)
    alert = re.search('role="alert">(.*?)<', reply.body.decode())[1]
    assert (reply.status, words in alert, re.search("`|--", alert)) == (400, True, None), alert
    assert stored(site) == []


def test_a_malformed_upload_is_refused(site):
    ana = Visitor(site.serve(), site.key(*ANA))
    part = b'--e\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\na\r\n'
    unnamed = part.replace(b' name="file";', b"")
    for body in (b"--e", b"x", part, part[:30], unnamed + b"--e--", part * 2 + b"--e--"):
        for kind in ("multipart/form-data; boundary=e", "multipart/form-data"):
            headers = ana.headers | {"Content-Type": kind}
            assert ana.server.request("POST", "/import", body, headers=headers).status == 400


def test_a_search_counts_across_the_stores_batches(site):
    records = [exported(n, f"{'Crème' if n % 2 else 'Milk'} 東京都 {n}") for n in range(2100)]
    fill(site, [*records, exported(2100, "Gone crème", expires_at="2020-01-01T00:00:00Z")])
    ana = Visitor(site.serve(), site.key(*ANA))
    for query, count in (("CREM", "1,050"), ("%E4%BA%AC%E9%83%BD", "2,100"), ("mil+209", "5")):
        assert f"{count} matches" in ana.get(f"/memories?q={query}").body.decode()
    last = ana.get("/memories?q=crem&from=1025").body.decode()
    assert (last.count('<li id="row-'), id_of(1) in last, 'rel="next"' in last) == (25, True, False)
    assert b"No match" in ana.get("/memories?q=%3F%21").body


def test_a_key_runs_only_a_few_searches_at_once(site):
    fill(site, [exported(n, f"{n} {'tea ' * 200_000}", hidden=True) for n in range(10)])
    ana = Visitor(site.serve(), site.key(*ANA))
    with ExitStack() as stack:
        connections = [stack.enter_context(closing(ana.server.connect())) for _ in range(12)]
        for connection in connections:
            connection.request("GET", "/memories?q=tea+milk", headers=ana.headers)
        assert {Reply(c.getresponse()).status for c in connections} == {200, 429}
    assert [ana.get(f"/memories?q={'a' * 501}").status for _ in range(5)] == [400] * 5


def test_a_large_download_is_streamed_until_it_is_abandoned_or_its_key_revoked(site):
    texts, file = [f"{n} {'.' * 900_000}" for n in range(12)], site.folder / "large.jsonl"
    file.write_text("".join(f"{json.dumps({'content': text})}\n" for text in texts))
    site.run(*ANA, "import", str(file))
    key = site.run("keys", "create", *ANA)
    ana = Visitor(site.serve(), key["key"])
    for method in ("GET", "HEAD"):
        connection = ana.server.connect()
        connection.request(method, "/download", headers=ana.headers)
        with connection.getresponse() as response:
            assert response.status == 200
        connection.close()
    reply = ana.get("/download")
    assert reply.headers["Transfer-Encoding"] == "chunked"
    assert [json.loads(line)["content"] for line in reply.body.splitlines()] == texts

    with closing(ana.server.connect()) as connection:
        connection.request("GET", "/download", headers=ana.headers)
        with connection.getresponse() as response:
            site.run("keys", "revoke", key["id"])
            with pytest.raises(IncompleteRead):
                response.read()


class Service(BaseHTTPRequestHandler):
    """Every route of every hosted backend reads its own part of one answer."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(f"{self.command} {self.path} {body.decode()}")
        memory = {"id": "d1", "atom_id": "d1", "content": "Likes tea", "domain": "ana"}
        answer = {
            **memory,
            "status": "queued",
            "count": 1,
            "deletedDocumentsCount": 1,
            "errors": [],
            "error": "the operator's business",
            "items": [memory],
            "documents": [memory],
            "results": [],
            "pagination": {"currentPage": 1, "totalItems": 1, "totalPages": 1},
        } | self.server.more
        reply = json.dumps(answer).encode()
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_DELETE = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as mock:
        mock.requests, mock.status, mock.more = [], 200, {}
        threading.Thread(target=mock.serve_forever, args=(0.01,)).start()
        yield mock
        mock.shutdown()


def hosted(site, service, backend):
    site.env[f"{backend.upper()}_API_KEY"] = "mk_live_" + "0123456789abcdef" * 2
    url = f"http://127.0.0.1:{service.server_port}"
    return "--backend", backend, "--base-url", url


@pytest.mark.parametrize(
    ("backend", "offered"),
    [
        ("mnemoverse", {"Likes tea", "/delete", "/download", "/erase"}),
        ("supermemory", {"Likes tea", "1 memory", "/delete", "/erase"}),
        ("past", {"Search to see"}),
    ],
)
def test_only_what_a_hosted_backend_can_do_is_offered(site, service, backend, offered):
    ana = Visitor(site.serve(*hosted(site, service, backend)), site.key(*ANA))
    shown = ana.get("/memories").body.decode()
    if 'href="/data"' in shown:
        shown += ana.get("/data").body.decode()
    signs = {"Likes tea", "1 memory", "Search to see", "/edit", "/delete", "/download", "/erase"}
    signs |= {"/star", "/memory?", "/chats", "/documents", "/import", "Your profile"}
    assert {sign for sign in signs if sign in shown} == offered
    assert b"sent as a search to the service" in ana.get("/try").body
    assert ana.post("/try", token=ana.token(), message="Which tea do I like?").status == 200
    assert {ana.get(path).status for path in ("/chats", "/chat", "/documents")} == {501}
    assert ana.get("/memories?q=tea").status == 200
    assert ana.get("/edit?id=d1").status == 501
    assert ana.get("/download").status == (200 if "/download" in offered else 501)


def test_a_services_list_is_paged_both_ways(site, service):
    ana = Visitor(site.serve(*hosted(site, service, "mnemoverse")), site.key(*ANA))

    def links(path, next_cursor):
        items = [{"atom_id": f"a{n}", "content": "Tea", "domain": "ana"} for n in range(25)]
        service.more = {"items": items, "next_cursor": next_cursor}
        found = re.findall(r'href="([^"]*)" rel="(\w+)"', ana.get(path).body.decode())
        return {rel: html.unescape(href) for href, rel in found}

    second = links("/memories", "two")["next"]
    third = links(second, "three")["next"]
    assert links(third, None) == {"prev": second}
    assert '"cursor":"three"' in service.requests[-1]
    assert links(second, "three")["prev"] == "/memories"


def test_a_visitor_to_a_hosted_backend_gets_a_namespace(site, service):
    server = site.serve(*hosted(site, service, "supermemory"), "--signup")
    visitor = signed_up(server)
    token = visitor.token()
    assert visitor.post("/memories", token=token, content="Likes coffee").status == 303
    assert "Likes coffee" in service.requests[-1]
    assert (
        visitor.post("/delete", token=token, id="d1")
        .headers["Set-Cookie"]
        .startswith("mempin_done=deleted")
    )
    [key] = site.run("keys", "list")["keys"]
    assert all(f" /ns/{key['domain']}/" in request for request in service.requests)


def test_an_account_stays_open_until_the_service_has_erased_its_memories(site, service):
    visitor = signed_up(site.serve(*hosted(site, service, "supermemory"), "--signup"))
    fields = {"token": visitor.token(), "confirm": "close"}
    [key] = site.run("keys", "list")["keys"]
    service.status = 403
    assert b"service that holds your memories failed" in visitor.post("/close", **fields).body
    assert site.run("keys", "list")["keys"] == [key]
    service.status = 200
    assert visitor.post("/close", **fields).headers["Location"] == "/"
    assert service.requests[-1].startswith("DELETE ")
    assert key["domain"] in service.requests[-1]
    assert site.run("keys", "list")["keys"] == []


@pytest.mark.parametrize("backend", ["mnemoverse", "past"])
def test_sign_up_is_refused_where_the_cap_could_not_hold(site, service, backend):
    args = ("serve", "--port", "0", "--signup", *hosted(site, service, backend))
    assert "cannot count" in site.run(*args, status=2)["message"]


def test_a_service_that_fails_signs_nobody_out_and_never_looks_empty(site, service):
    service.status = 401
    ana = Visitor(site.serve(*hosted(site, service, "mnemoverse")), site.key(*ANA))
    for path in ("/memories", "/download"):
        reply = ana.get(path)
        assert (reply.status, reply.headers["Set-Cookie"]) == (502, None)
        assert b"The service that holds your memories failed" in reply.body
        assert b"operator" not in reply.body
