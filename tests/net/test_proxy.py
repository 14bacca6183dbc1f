"""The proxy variables. 127.0.0.2 stands for a remote host that can be reached directly."""

import base64

import pytest
from loopback import answer, tunnel

REMOTE = "https://memory.invalid"


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"])
def test_a_remote_host_is_reached_through_a_tunnel(serve, host, authority, variable):
    server = serve(tls=authority.tls)
    proxy = serve(tunnel(server.port))
    program = host(**{variable: proxy.url.replace("//", "//ana:hunter2@")})
    program.client(REMOTE, ca_file=authority.file, headers={"X-Team": "blue"})
    assert program.succeeds()
    assert program.succeeds()
    [connect] = proxy.requests
    assert connect.line == "CONNECT memory.invalid:443 HTTP/1.1"
    assert base64.b64decode(connect.headers["proxy-authorization"].split()[1]) == b"ana:hunter2"
    assert not {"authorization", "x-team"} & set(connect.headers)
    assert "proxy-authorization" not in server.request(0).headers


def test_a_proxy_may_itself_speak_tls(serve, send, authority):
    proxy = serve(answer(status=403), tls=authority.tls)
    assert send(REMOTE, proxy=proxy.url)["delivery"] == "untrusted"
    assert "HTTP 403" in send(REMOTE, proxy=proxy.url, ca_file=authority.file)["problem"]


def test_the_proxys_headers_are_not_the_services(serve, send, authority):
    proxy = serve(tunnel(serve(tls=authority.tls).port))
    outcome = send(REMOTE, proxy=proxy.url, ca_file=authority.file)
    assert (outcome["status"], outcome["request_id"]) == (200, "")


def test_loopback_goes_direct(serve, host, authority, tls):
    proxy = serve(answer(status=403))
    program = host(**dict.fromkeys(["http_proxy", "HTTPS_PROXY", "ALL_PROXY"], proxy.url))
    assert program.client(serve(tls=tls).url, ca_file=authority.file).succeeds()
    assert not proxy.peers


@pytest.mark.parametrize(
    ("no_proxy", "is_direct"),
    [("a.invalid, 127.0.0.2", True), ("127.0.0.0/8", True), ("*", True), ("a.invalid", False)],
)
def test_no_proxy(serve, host, authority, no_proxy, is_direct):
    server = serve(tls=authority.tls, address="127.0.0.2")
    proxy = serve(answer(status=403))
    program = host(HTTPS_PROXY=proxy.url, NO_PROXY=no_proxy)
    assert ("result" in program.client(server.url, ca_file=authority.file).call()) == is_direct
    assert bool(proxy.requests) != is_direct


def test_a_refusal_by_the_proxy_means_that_nothing_was_sent(serve, send):
    outcome = send(REMOTE, proxy=serve(answer(status=407)).url)
    assert (outcome["delivery"], outcome["status"]) == ("unreachable", 0)
    assert outcome["problem"] == "the proxy refused the connection: HTTP 407"


@pytest.mark.parametrize(
    "form", ["http://{}", "http://{}:x", "htp://{}", "http://{} /", "socks5h://{}", "https://{}"]
)
def test_the_proxys_password_is_in_no_error(serve, send, form):
    proxy = serve()
    proxy.converse = lambda connection, peer: None
    outcome = send(REMOTE, proxy=form.format(f"ana:hunter2@127.0.0.1:{proxy.port}"))
    assert outcome["delivery"] == "unreachable"
    assert "hunter2" not in outcome["problem"]
