"""The server as a process: TLS, its log, and how it stops."""

import http.client
import json
import re
import signal
import socket
import sqlite3
import ssl
import subprocess
import time
from contextlib import closing

import pytest
from serving import PROGRAM

HEALTH = "/api/v1/health"
WRITE, READ = "/api/v1/memory/write", "/api/v1/memory/read"


def test_https(site):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(f"{command} {names}".split(), cwd=site.folder, check=True, capture_output=True)
    cert, private = str(site.folder / "cert.pem"), str(site.folder / "key.pem")
    key, server = site.key(), site.serve("--tls-cert", cert, "--tls-key", private)
    assert server.url.startswith("https://")
    with pytest.raises((OSError, http.client.HTTPException)):
        server.request("GET", HEALTH)

    context = ssl.create_default_context(cafile=cert)
    server.connect = lambda: http.client.HTTPSConnection(*server.address, context=context)
    own = {"Origin": server.url}
    assert server.request("POST", WRITE, {"content": "Uses Neovim."}, key, own).json["stored"]
    with closing(server.connect()) as stream:
        stream.request("GET", f"/{key}/sse", headers={"Accept": "text/event-stream"})
        with stream.getresponse() as events:
            assert events.readline() == b"event: endpoint\n"


def test_it_does_not_start_on_a_store_that_it_cannot_open(site):
    site.store.write_text("A shopping list, and no store. " * 10)
    error = site.run("serve", "--port", "0", status=1)
    assert (error["code"], str(site.store) in error["message"]) == ("store_foreign", True)


def test_the_log_has_a_line_for_each_request_and_nothing_private(site):
    made, server = site.run("--domain", "ana@example.com", "keys", "create"), site.serve()
    key = made["key"]
    server.request("POST", WRITE, {"content": "Has asthma."}, key)
    server.request("POST", READ, {"query": "asthma", "top_k": "asthma"}, key)
    server.request("DELETE", "/api/v1/memory/domain/ana@example.com", key=key)
    server.request("PUT", f"/{key}/mcp?asthma")
    server.request("GET", f"/{key}/asthma")
    server.request("ASTHMA", f"/{key}")
    log = server.stop()
    lines = [re.sub(r"^\S+Z (.*) \d+ms", r"\1", line) for line in log.splitlines()]
    assert len(lines) == 6
    assert f"127.0.0.1 POST /api/v1/memory/write 200 key={made['id']}" in lines
    assert "127.0.0.1 PUT /{key}/mcp 405 error=invalid_request" in lines
    assert not re.search(f"asthma|ana@|{key}", log, re.IGNORECASE)


@pytest.mark.parametrize(
    ("args", "address"),
    [([], "127.0.0.1"), (["--behind-proxy", "--public-url", "https://m.example"], "192.0.2.7")],
)
def test_only_a_proxy_is_believed_about_the_clients_address(site, args, address):
    server = site.serve(*args)
    server.request("GET", HEALTH, headers={"X-Forwarded-For": "198.51.100.1, 192.0.2.7"})
    assert server.stop().split()[1] == address


def test_a_log_that_nobody_reads_stops_nothing(site):
    command = [PROGRAM, "--json", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "pipesize": 4096}
    with subprocess.Popen(command, env=site.env, **pipes) as process:
        try:
            host = json.loads(process.stdout.readline())["url"].removeprefix("http://")
            with closing(http.client.HTTPConnection(host, timeout=60)) as connection:
                for i in range(300):
                    if i == 200:
                        process.stderr.close()
                    connection.request("GET", HEALTH)
                    assert connection.getresponse().read()
        finally:
            process.terminate()
    assert process.returncode == 0


def wait_until_refused(server):
    for _ in range(6000):
        try:
            socket.create_connection(server.address).close()
        except ConnectionError:
            return
        time.sleep(0.01)
    raise AssertionError("the server still accepts")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_stopping_finishes_the_calls_in_flight(site, number):
    key, server = site.key(), site.serve()
    headers = {"X-Api-Key": key, "Content-Type": "application/json"}
    with (
        closing(sqlite3.connect(site.store, isolation_level=None)) as lock,
        closing(server.connect()) as writer,
        closing(server.connect()) as idle,
        closing(server.connect()) as stream,
    ):
        idle.connect()
        stream.request("GET", f"/{key}/sse", headers={"Accept": "text/event-stream"})
        events = stream.getresponse()
        lock.execute("BEGIN IMMEDIATE")
        writer.request("POST", WRITE, json.dumps({"content": "Uses Neovim."}), headers)
        assert server.request("GET", HEALTH).status == 200

        server.process.send_signal(number)
        wait_until_refused(server)
        assert events.read().startswith(b"event: endpoint")
        assert server.process.poll() is None
        lock.execute("ROLLBACK")
        assert json.load(writer.getresponse())["stored"]
        assert server.process.wait(60) == 0
    assert len(site.run("recent")["items"]) == 1


def test_a_client_that_leaves_mid_call_harms_nothing(site):
    key, server = site.key(), site.serve()
    headers = {"X-Api-Key": key, "Content-Type": "application/json"}
    with closing(sqlite3.connect(site.store, isolation_level=None)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        for i in range(20):
            with closing(server.connect()) as writer:
                writer.request("POST", WRITE, json.dumps({"content": f"Note {i}."}), headers)
        assert server.request("GET", HEALTH).status == 200
    assert server.request("POST", WRITE, {"content": "Uses Neovim."}, key).json["stored"]
    assert len(server.stop().splitlines()) == 22
