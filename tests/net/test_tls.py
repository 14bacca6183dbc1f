"""Whom mempin trusts."""

import os
import ssl
import warnings

import pytest


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"])
def test_each_variable_gives_trust(serve, host, authority, variable):
    assert host(**{variable: authority.file}).client(serve(tls=authority.tls).url).succeeds()


def test_the_extra_file_adds_to_the_bundle(serve, host, authority, stranger):
    program = host(SSL_CERT_FILE=authority.file, NODE_EXTRA_CA_CERTS=stranger.file)
    for issuer in (authority, stranger):
        assert program.client(serve(tls=issuer.tls).url).succeeds()


def test_ca_file_replaces_the_variables(serve, host, authority, stranger):
    program = host(SSL_CERT_FILE=stranger.file, NODE_EXTRA_CA_CERTS=stranger.file)
    assert program.client(serve(tls=authority.tls).url, ca_file=authority.file).succeeds()
    assert "error" in program.client(serve(tls=stranger.tls).url, ca_file=authority.file).call()


def test_an_unknown_authority_gets_no_request_and_no_retry(serve, host, authority):
    server = serve(tls=authority.tls)
    error = host().client(server.url).call()["error"]
    assert error["code"] == "network_error"
    assert "set `ca_file`" in error["message"]
    server.await_close(0)
    assert (len(server.peers), server.requests) == (1, [])


def test_a_certificate_for_another_name_is_refused(serve, send, authority):
    server = serve(tls=authority.issue("other", "DNS:other.invalid"))
    outcome = send(server.url, ca_file=authority.file)
    assert (outcome["delivery"], server.requests) == ("untrusted", [])
    assert "name" in outcome["problem"]


def test_one_clients_trust_is_not_lent_to_another(serve, send, authority, stranger):
    server = serve(tls=authority.tls)
    assert send(server.url, ca_file=authority.file)["status"] == 200
    assert send(server.url, ca_file=stranger.file, extra_ca_file=authority.file)["status"] == 200
    assert send(server.url, ca_file=stranger.file)["delivery"] == "untrusted"
    assert send(server.url)["delivery"] == "untrusted"


def test_old_tls_is_refused_even_where_the_system_allows_it(serve, host, authority, tmp_path):
    lax = tmp_path / "openssl.cnf"
    lax.write_text(
        "openssl_conf = a\n[a]\nssl_conf = b\n[b]\nsystem_default = c\n"
        "[c]\nMinProtocol = TLSv1\nCipherString = DEFAULT:@SECLEVEL=0\n"
    )
    old = authority.issue("old", "IP:127.0.0.1")
    old.set_ciphers("DEFAULT:@SECLEVEL=0")
    with warnings.catch_warnings(action="ignore"):
        old.minimum_version = old.maximum_version = ssl.TLSVersion.TLSv1_1
    program = host(OPENSSL_CONF=str(lax)).client(serve(tls=old).url, ca_file=authority.file)
    assert "protocol version" in program.call()["error"]["message"]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: None, "cannot be read: No such file"),
        (os.mkdir, "cannot be read: Is a directory"),
        (os.mkfifo, "cannot be read"),
        (lambda path: path.write_text("text"), "not a file of PEM certificates"),
    ],
    ids=["missing", "folder", "pipe", "text"],
)
def test_a_bad_bundle_is_named(serve, send, authority, tmp_path, make, words):
    make(tmp_path / "ca")
    outcome = send(serve(tls=authority.tls).url, ca_file=str(tmp_path / "ca"))
    assert outcome["delivery"] == "untrusted"
    assert words in outcome["problem"]


def test_a_missing_extra_file_is_named(serve, send, authority, tmp_path):
    outcome = send(serve(tls=authority.tls).url, extra_ca_file=str(tmp_path / "ca"))
    assert outcome["delivery"] == "untrusted"
    assert "NODE_EXTRA_CA_CERTS" in outcome["problem"]


def test_plain_http_needs_no_bundle(serve, send, tmp_path):
    assert send(serve().url, ca_file=str(tmp_path / "ca"))["status"] == 200
