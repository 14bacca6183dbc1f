"""On every route of the REST API, a key reaches what it was made for and nothing else."""

import re
import socket

import pytest
from rest_caller import Caller
from serving import ROOT


def data_routes():
    """Read from the server's own table, so that a new route cannot go untested."""
    table = (ROOT / "core/server/rest/service.c").read_text()
    table = table.replace("REST_JOIN_PATH", 'REST_PREFIX "/memory/rooms/join"').replace('" "', "")
    routes = {" ".join(row) for row in re.findall(r'\{"(\w+)", REST_PREFIX "(.+?)"', table)}
    return sorted(routes - {"GET /health", "GET /ready", "GET /health/ready", "GET /health/live"})


class Shop:
    """One account with two customers' domains, a default domain and a room."""

    def __init__(self, site):
        keys = [["--account", "shop"], ["--account", "shop", "--domain", "ana"], []]
        keys = [site.key(*options) for options in keys]
        server = site.serve()
        self.owner, self.confined, self.stranger = (Caller(server, key) for key in keys)
        self.room = self.owner("POST /memory/rooms", {"name": "Private"})
        self.others = ["ben", "general", self.room["address"]]
        self.ids = [
            self.owner.write("Private tea.", concepts=["tea", "private"], domain=domain, thread="a")
            for domain in self.others
        ]
        self.owner.write("Ana likes tea.", concepts=["tea", "green"], domain="ana")
        self.code = self.owner(f"POST /memory/rooms/{self.room['room_id']}/invites")["code"]

    def private_state(self):
        return [self.owner("GET /memory/rooms")] + [
            (self.owner("POST /memory/recent", body), self.owner("POST /memory/graph", seeded))
            for body in ({"domain": domain} for domain in self.others)
            for seeded in [body | {"seeds": ["tea"]}]
        ]

    def attempts(self):
        """By route: what to put in its path, and the body, to aim at the private memories."""
        places = [{}] + [{"domain": domain} for domain in self.others]
        memories = [{"content": "New.", **place} for place in places]
        replacing = [{"content": "Newer.", "supersedes": [memory]} for memory in self.ids]
        batches = [("", {"items": [memory]}) for memory in memories + replacing]

        def everywhere(**body):
            return [("", body | place) for place in places]

        operations = {name: [{}] for name in ("recent", "export", "threads", "sweep")}
        operations |= {name: [{"query": "tea"}] for name in ("search", "context")}
        operations |= {
            name: [{"id": id_} for id_ in self.ids] for name in ("get", "history", "restore")
        }
        operations |= {
            name: [{"thread": "a"}] for name in ("list_items", "pop_items", "clear_items")
        }
        operations["forget"] = [{"ids": self.ids}, {"until": "2200-01-01", "thread": "a"}]
        operations["update"] = [{"id": memory, "content": "New."} for memory in self.ids]
        operations["put"] = [{"ref": "r", "content": "New."}]
        operations["rename"] = [{"ref": "r", "to": "s"}]

        return {
            "POST /operations/*": [
                (name, body | place)
                for name, bodies in operations.items()
                for body in bodies
                for place in places[1:]
            ],
            "POST /memory/write": [("", memory) for memory in memories + replacing],
            "POST /memory/write-batch": batches,
            "POST /memory/write_batch": batches,
            "POST /memory/read": everywhere(query="tea"),
            "POST /memory/recent": everywhere(),
            "POST /memory/feedback": everywhere(atom_ids=self.ids, outcome=-1),
            "POST /memory/graph": everywhere(seeds=["tea"], depth=3),
            "GET /memory/stats": [("", None)],
            "GET /memory/atoms/*": [(memory, None) for memory in self.ids],
            "DELETE /memory/atoms/*": [(memory, None) for memory in self.ids],
            "DELETE /memory/domain/*": [(domain, None) for domain in self.others],
            "GET /memory/rooms": [("", None)],
            "POST /memory/rooms": [("", {"name": "Mine"})],
            "POST /memory/rooms/*/invites": [(self.room["room_id"], {})],
            "POST /memory/rooms/join": [("", {"code": self.code})],
            "POST /memory/rooms/join/*": [(self.code, None)],
            "GET /vault/secrets": [("", None)],
        }


@pytest.fixture
def shop(site):
    return Shop(site)


def test_no_route_lets_a_confined_key_see_or_change_anything_else(shop):
    before, attempts = shop.private_state(), shop.attempts()
    assert sorted(attempts) == data_routes()
    for route, tries in attempts.items():
        for segment, body in tries:
            reply = shop.confined.send(route.replace("*", segment), body)
            assert reply.status in (200, 403, 404), (route, reply.body)
            assert not re.search(rb"(?i)private|\bben\b|general|room_", reply.body), route
            if re.search("rooms|vault|domain", route) or "ben" in (body or {}).values():
                assert (reply.status, reply.json["code"]) == (403, "FORBIDDEN"), route
                assert "confined" in reply.json["message"]
    assert shop.private_state() == before


def test_no_route_lets_another_account_see_or_change_anything(shop):
    before = shop.private_state()
    for route, tries in shop.attempts().items():
        for segment, body in [] if "join" in route else tries:
            reply = shop.stranger.send(route.replace("*", segment), body)
            assert reply.status in (200, 403, 404), (route, reply.body)
            assert not re.search(rb"(?i)private|likes", reply.body), route
    assert shop.private_state() == before


def test_no_route_ignores_a_user(shop):
    before, attempts = shop.private_state(), shop.attempts()
    for route in data_routes():
        segment, body = attempts[route][0]
        path = route.replace("*", segment)
        said = shop.owner.refusal(path, (body or {}) | {"user_id": "ana"})
        assert re.match("400 VALIDATION_ERROR unknown (field|argument) `user_id`", said), route
        for name in ("user_id", "domain"):
            said = shop.owner.refusal(f"{path}?{name}=ana", body)
            assert said.startswith(f"400 VALIDATION_ERROR unknown query parameter `{name}`"), route
    assert shop.private_state() == before


def test_a_confined_key_has_all_of_its_own_domain(shop):
    ana = shop.confined
    memory = ana.write("Ana likes milk.", domain="general")
    ana("POST /memory/write-batch", {"items": [{"content": "Tall.", "domain": "general"}]})
    assert ana.recent() == shop.owner.recent(domain="ana")
    assert ana.recent() == ["Tall.", "Ana likes milk.", "Ana likes tea."]
    assert ana.read("tea", domain="ana") == ["Ana likes tea."]
    [edge] = ana("POST /memory/graph", {"seeds": ["tea"]})["edges"]
    assert {edge["source"], edge["target"]} == {"tea", "green"}
    rating = {"atom_ids": [memory, *shop.ids], "outcome": 1, "domain": "general"}
    assert ana("POST /memory/feedback", rating)["updated_count"] == 1
    stats = ana("GET /memory/stats")
    assert (stats["total_atoms"], stats["hebbian_edges"], stats["domains"]) == (3, 1, ["ana"])
    assert ana(f"GET /memory/atoms/{memory}")["domain"] == "ana"
    assert ana(f"DELETE /memory/atoms/{memory}")["deleted"] == 1
    assert ana("DELETE /memory/domain/ana")["deleted"] == 2


def test_a_key_confined_to_a_room_lasts_as_long_as_the_membership(shop, site):
    shop.stranger("POST /memory/rooms/join", {"code": shop.code})
    diary = shop.stranger.write("A diary about tea.")
    bot = Caller(shop.owner.server, site.key("--domain", shop.room["address"]))
    assert bot.read("tea") == ["Private tea."]
    assert bot.refusal(f"GET /memory/atoms/{diary}").startswith("404")
    assert bot.refusal(f"DELETE /memory/atoms/{shop.ids[2]}").startswith("403")
    assert bot.refusal(f"DELETE /memory/domain/{shop.room['address']}").startswith("403")
    site.run("rooms", "leave", shop.room["room_id"])
    assert "not an active member" in bot.refusal("POST /memory/read", {"query": "tea"})


def test_every_data_route_needs_a_live_key(site):
    made = site.run("keys", "create")
    server = site.serve()
    assert Caller(server, made["key"])("GET /memory/rooms") == []
    site.run("keys", "revoke", made["id"])
    unknown = made["key"][:-1] + ("1" if made["key"].endswith("0") else "0")
    reasons = {None: "missing_key", unknown: "invalid_key", made["key"]: "revoked_key"}
    for route in data_routes():
        method, path = route.replace("*", "a").split(" ")
        for key, reason in reasons.items():
            reply = server.request(method, "/api/v1" + path, None, key, {"X-Request-Id": "r-1"})
            assert (reply.status, reply.json["code"]) == (401, "UNAUTHORIZED"), route
            assert (reply.json["details"], reply.json["requestId"]) == ({"reason": reason}, "r-1")


def test_in_front_of_a_service_every_data_route_says_so_and_sends_nothing(site):
    key = site.key("--domain", "ana")
    site.env["MNEMOVERSE_API_KEY"] = "test-key"
    with socket.create_server(("127.0.0.1", 0)) as service:
        url = f"http://127.0.0.1:{service.getsockname()[1]}"
        ana = Caller(site.serve("--backend", "mnemoverse", "--base-url", url), key)
        for route in data_routes():
            said = ana.refusal(route.replace("*", "search"))
            assert said.startswith("501 NOT_IMPLEMENTED this server is in front of a hosted")
        assert ana("GET /health")["status"] == "ok"
        service.setblocking(False)
        with pytest.raises(BlockingIOError):
            service.accept()
