"""URLs, passwords, TLS and libpq itself. A Host checks all that it prints for the password."""

import os
import select
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from bouncer import pgbouncer
from hosting import BUILD, Host
from judge.adapter import Adapter, command_of
from loopback import Authority
from postgres import PASSWORD, USER, Postgres

SECRET = "xq7head", "zv9tail"


@pytest.fixture
def closed():
    """A port that refuses, and that nobody else can take."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@pytest.fixture
def program(stack):
    return stack.enter_context(Host())


def malformed(port):
    """However libpq reads these, `hostaddr` keeps it from looking up a name."""
    end = f"127.0.0.1:{port}/db?hostaddr=127.0.0.1&port={port}"
    urls = [f"postgres://me:{sign.join(SECRET)}@{end}" for sign in ("@", "/", "%", "/a@", "@[")]
    return [*urls, f"hostaddr=127.0.0.1 port={port} password={' '.join(SECRET)}"]


def test_a_malformed_url_is_refused_and_not_repeated(program, closed):
    for url in malformed(closed):
        refusal = program.do("client", 0, {"backend": "postgres", "url": url})
        assert refusal, url
        assert refusal[1]["error"]["code"] == "invalid_option"
        assert not any(part in str(refusal) for part in SECRET)


def test_a_password_may_hold_any_sign(postgres, url, host):
    postgres.sql(url, "CREATE ROLE \"a@b\" LOGIN SUPERUSER PASSWORD 'p@s/s?%:'")
    bare = url.replace(f"{USER}:{PASSWORD}@", "")
    assert host(url=bare.replace("//", "//a%40b:p%40s%2Fs?%25:@"))("stats")
    assert host(url=f"{bare}?user=a@b&password=p@s/s%3F%25:")("stats")


def test_a_first_connection_that_fails_says_why_at_once(postgres, url, program, closed):
    wrong = url.replace(PASSWORD, SECRET[0])
    with pgbouncer(wrong) as pooled:
        for bad, cause in [
            (wrong, "refused the login"),
            (pooled, "refused the login"),
            (url.replace(f":{PASSWORD}", ""), "asks for a password"),
            (url.replace(f"//{USER}", f"//{SECRET[0]}"), "refused the login"),
            (postgres.url(SECRET[0]), "no such database"),
            (postgres.url("any", closed), "cannot be reached"),
            (f"{url}?sslmode={SECRET[0]}", "not valid"),
            (f"{url}?sslmode=require", "offers no TLS"),
        ]:
            error = program.client(url=bad).error("stats")
            assert error["code"] == "store_unavailable"
            assert cause in error["message"]
            assert SECRET[0] not in str(error)


def test_connect_timeout_passes_over_a_host_that_is_down(url, program):
    # Linux drops what arrives at a full queue, as a firewall does.
    with socket.create_server(("127.0.0.1", 0), backlog=0) as down:
        address = down.getsockname()
        with socket.create_connection(address):
            both = url.replace("@", f"@127.0.0.1:{address[1]},") + "?connect_timeout=1"
            assert program.client(url=both)("stats", deadline_ms=15_000)


def test_connect_timeout_starts_anew_for_each_host(url, program):
    starting_up = b"SFATAL\0C57P03\0Mthe database system is starting up\0\0"

    def refuse_slowly():
        with listener.accept()[0] as client:
            client.recv(4096)
            time.sleep(0.75)
            client.sendall(b"E" + (4 + len(starting_up)).to_bytes(4, "big") + starting_up)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(3) as threads:
        listener.settimeout(15)
        for _ in range(3):
            threads.submit(refuse_slowly)
        hosts = url.replace("@", "@" + f"127.0.0.1:{listener.getsockname()[1]}," * 3)
        client = program.client(url=hosts + "?connect_timeout=2&sslmode=disable")
        assert client("stats", deadline_ms=15_000)


def test_connect_timeout_ends_a_login_that_is_not_answered(proxy, stack):
    proxy.is_silent = True
    program = stack.enter_context(Host(PGCONNECT_TIMEOUT="1")).client(url=proxy.url)
    error = program.error("stats", deadline_ms=15_000)
    assert (error["code"], "cannot be reached" in error["message"]) == ("store_unavailable", True)


@pytest.mark.parametrize("tls", ["prefer", "disable"])
def test_a_host_that_accepts_and_is_silent_hides_no_other(postgres, url, program, tls):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        both = url.replace("@", f"@127.0.0.1:{silent.getsockname()[1]},") + f"?sslmode={tls}"
        program.client(url=both)
        assert program("stats", deadline_ms=1500)
        # The pool remembers which one answered.
        calls = [program.submit("write", content="Tea", domain=f"d{n}") for n in range(8)]
        assert all(program.result(call)["stored"] for call in calls)
        assert postgres.sessions(url) > 1
        silent.accept()[0].close()
        assert not select.select([silent], [], [], 0)[0]


def test_nor_does_a_pooler_whose_server_is_silent(url, program):
    def admit():
        with listener.accept()[0] as client:
            client.recv(4096)
            client.sendall(b"R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I")  # Logged in, and ready.
            while client.recv(4096):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as threads:
        listener.settimeout(15)
        admitted = threads.submit(admit)
        both = url.replace("@", f"@127.0.0.1:{listener.getsockname()[1]},") + "?sslmode=disable"
        assert program.client(url=both)("stats", deadline_ms=1500)
        admitted.result()


def test_hosts_that_were_all_silent_are_tried_again(program, proxy, closed):
    proxy.is_silent = True
    program.client(url=proxy.url.replace("@", f"@127.0.0.1:{closed},"))
    call = program.submit("stats")
    assert proxy.has_swallowed.wait(60)
    proxy.is_silent = False
    assert program.result(call)


@pytest.mark.parametrize("command", ["doctor", "recent", "keys list"])
def test_the_program_shows_no_password(url, closed, command, tmp_path):
    for bad in url.replace(PASSWORD, SECRET[0]), malformed(closed)[0]:
        words = [BUILD / "mempin", "--backend", "postgres", "--url", bad, *command.split()]
        done = subprocess.run(words, env={"HOME": tmp_path}, capture_output=True, timeout=60)
        assert done.returncode in (1, 2)
        assert b"`url`" in done.stdout + done.stderr
        assert SECRET[0].encode() not in done.stdout + done.stderr


def test_a_missing_libpq_is_named_and_matters_to_no_other_backend(url, stack, tmp_path):
    (tmp_path / "libpq.so.5").write_text("The loader stops at this, and finds no other.")
    program = stack.enter_context(Host(LD_LIBRARY_PATH=str(tmp_path)))
    error = program.do("client", 0, {"backend": "postgres", "url": url})[1]["error"]
    assert (error["code"], "install libpq5" in error["message"]) == ("unsupported", True)
    assert program.client(backend="local", path=":memory:")("write", content="Tea")["stored"]


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    """A server with TLS, the files of its certificate, and the authority behind that."""
    authority = Authority(tmp_path_factory.mktemp("authority"))
    with Postgres(fsync="off") as server:
        files = [
            shutil.copy(authority.folder / f"server.{end}", server.folder) for end in ("pem", "key")
        ]
        for file in files:
            os.chown(file, server.folder.stat().st_uid, -1)
        server.stop()
        server.settings |= {"ssl": "on", "ssl_cert_file": files[0], "ssl_key_file": files[1]}
        server.start()
        yield server, files, authority


@pytest.mark.parametrize("binding", ["c", "node", "python", "ruby"])
def test_tls_in_each_host(secure, binding, tmp_path):
    server, _, authority = secure
    url = f"{server.url('postgres')}?sslmode=verify-full&sslrootcert="
    adapter = Adapter(command_of(binding, BUILD))
    for name, file in ("trusting", authority.file), ("wary", Authority(tmp_path).file):
        adapter.send("open", name, {"backend": "postgres", "url": url + file, "domain": binding})
    write = {"op": "write", "args": {"content": "Tea " * 50_000}}
    answers = [adapter.send("call", name, write) for name in ("trusting", "wary")]
    answers.append(adapter.send("call", "trusting", {"op": "search", "args": {"query": "tea"}}))
    shown = adapter.take_output()
    assert adapter.stop() == ""
    assert answers[0]["result"]["stored"]
    assert "certificate was not accepted" in answers[1]["error"]["message"]
    assert answers[2]["result"]["items"][0]["content"] == write["args"]["content"]
    assert PASSWORD not in shown


def test_tls_records_that_are_larger_than_postgresqls_own(secure, program):
    server, (certificate, key), _ = secure
    tls = {"client_tls_cert_file": certificate, "client_tls_key_file": key}
    with pgbouncer(
        server.url("postgres"),
        client_tls_sslmode="require",
        pkt_buf=65536,
        server_tls_sslmode="disable",
        **tls,
    ) as url:
        program.client(url=url, domain="large")
        for size in range(7000, 8200, 200):
            program("write_many", items=[{"content": "x" * size, "speaker": "Ana"}] * 4)
            # A new connection, whose buffer has not grown: the last record will not fit.
            program.client(1, url=f"{url}?application_name={size}", domain="large")
            assert len(program("recent", 1, limit=3)["items"]) == 3


def far(server, host="memory.invalid"):
    """Another host by its name, though `hostaddr` keeps the connection on this machine."""
    return server.url("postgres").replace("127.0.0.1", host) + "?hostaddr=127.0.0.1"


def login(server):
    return f"user={USER} password={PASSWORD} dbname=postgres port={server.port}"


def refusal(stack, url, env=None, **options):
    """Empty if it connects."""
    program = stack.enter_context(Host(**env or {})).client(url=url, **options)
    return program.event(program.submit("stats")).get("error", {}).get("message", "")


@pytest.fixture
def services(tmp_path):
    file = tmp_path / "services"
    file.write_text(
        "[far]\nhost=memory.invalid\nhostaddr=127.0.0.1\n"
        "[clear]\nhost=memory.invalid\nhostaddr=127.0.0.1\nsslmode=disable\n"
    )
    return {"PGSERVICEFILE": str(file)}


def test_another_host_is_not_reached_in_the_clear(postgres, stack, services):
    keywords = login(postgres)
    for url, env in [
        (far(postgres), {}),
        (far(postgres, "localhost.invalid"), {}),
        (far(postgres, "127.0.0.1.invalid"), {}),
        (f"{keywords} host=memory.invalid hostaddr=127.0.0.1", {}),
        (f"{keywords} host=localhost,memory.invalid hostaddr=127.0.0.1,127.0.0.1", {}),
        (keywords, {"PGHOST": "memory.invalid", "PGHOSTADDR": "127.0.0.1"}),
        (f"{keywords} service=far", services),
        (keywords, services | {"PGSERVICE": "far"}),
    ]:
        assert "add sslmode=disable" in refusal(stack, url, env), url


def test_loopback_and_a_stated_sslmode_need_no_tls(postgres, stack, services):
    keywords = login(postgres)
    for url, env in [
        (far(postgres, "localhost"), {}),
        (far(postgres, "[::1]"), {}),
        (f"{keywords} hostaddr=127.0.0.1", {}),
        (f"{keywords} host={postgres.folder},127.0.0.1", {}),
        (f"{far(postgres)}&sslmode=disable", {}),
        (f"{far(postgres)}&sslmode=prefer", {}),
        (far(postgres), {"PGSSLMODE": "prefer"}),
        (f"{keywords} service=clear", services),
    ]:
        assert refusal(stack, url, env) == "", url


def test_an_address_counts_as_its_name_does(secure, stack):
    """The second is not a loopback address, nor any that could be reached."""
    server, _, authority = secure
    url = f"{login(server)} hostaddr=127.0.0.1,elsewhere"
    named = f"{url} host=localhost,localhost"
    assert "was not accepted" in refusal(stack, named, ca_file=authority.file)
    assert "add its `host`" in refusal(stack, url, ca_file=authority.file)


def test_another_host_is_verified_by_the_first_authorities_named(secure, stack, tmp_path):
    server, _, authority = secure
    url, right, wrong = far(server), authority.file, Authority(tmp_path).file
    (tmp_path / ".postgresql").mkdir()
    shutil.copy(right, tmp_path / ".postgresql/root.crt")
    assert refusal(stack, url, ca_file=right) == ""
    assert refusal(stack, f"{url}&sslmode=verify-full", ca_file=right) == ""
    assert refusal(stack, url, {"SSL_CERT_FILE": right}) == ""
    assert refusal(stack, url, {"PGSSLROOTCERT": right}, ca_file=wrong) == ""
    assert refusal(stack, url, {"HOME": str(tmp_path)}, ca_file=wrong) == ""
    assert refusal(stack, f"{url}&sslrootcert={right}", ca_file=wrong) == ""
    assert refusal(stack, f"{url}&sslmode=require", ca_file=wrong) == ""

    assert "certificate was not accepted" in refusal(stack, url)  # By the system's.
    assert "was not accepted" in refusal(stack, far(server, "other.invalid"), ca_file=right)
    assert "cannot be read" in refusal(stack, url, ca_file=str(tmp_path / "missing"))
    assert "cannot be read" in refusal(stack, f"{url}&sslmode=verify-ca")


def test_a_pool_is_not_shared_with_a_client_that_trusts_less(secure, program):
    server, _, authority = secure
    assert program.client(0, url=far(server), ca_file=authority.file)("stats")
    assert "`ca_file`" in program.client(1, url=far(server)).error("stats", 1)["message"]
