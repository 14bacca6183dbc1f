"""Hugging Face's hub on loopback. As there, the weights are behind a redirect to another host."""

import hashlib
import re
import ssl
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self

COMMIT = "c0ffee" * 6 + "c0de"


class Server(ThreadingHTTPServer):
    hub: "Hub"


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"

    def answer(self, status: int, headers: Mapping[str, object], body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body if self.command == "GET" else b"")

    def do_GET(self) -> None:
        hub, is_storage = self.server.hub, self.server is self.server.hub.storage
        name = re.sub(r".*/resolve/\w+/|^/signed/|\?.*", "", self.path)
        content = hub.files.get(name)
        hub.requests.append((is_storage, self.command, name, self.headers))
        if content is None:
            return self.answer(404, {"X-Repo-Commit": COMMIT})
        if name == "model.safetensors" and not is_storage:
            linked = {
                "Location": f"{hub.storage_url}/signed/{name}?signature={'s' * 1500}",
                "X-Linked-ETag": f'"{hub.hash or hashlib.sha256(content).hexdigest()}"',
                "X-Linked-Size": len(content),
            }
            return self.answer(302, linked | {"X-Repo-Commit": COMMIT})
        if not (asked := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))):
            tag = f'W/"{hashlib.sha1(content).hexdigest()}"'
            return self.answer(200, {"ETag": tag, "X-Repo-Commit": COMMIT}, content)
        first, last = map(int, asked.groups())
        if is_storage and (status := hub.before_range(first)):
            return self.answer(status, {})
        if hub.ignores_ranges:
            return self.answer(200, {}, content)
        part = content[first : last + 1]
        hub.sent += len(part) * is_storage
        return self.answer(206, {"Content-Range": f"bytes {first}-{last}/{len(content)}"}, part)

    def do_HEAD(self) -> None:
        self.do_GET()

    def log_message(self, *_: object) -> None:
        pass


class Hub:
    def __init__(self, files: dict[str, bytes], folder: Path) -> None:
        self.files, self.sent, self.ignores_ranges = files, 0, False
        self.requests: list[tuple[bool, str, str, Message]] = []
        self.hash: str | None = None
        self.before_range: Callable[[int], int | None] = lambda first: None
        self.front, self.storage = (Server(("127.0.0.1", 0), Handler) for _ in "ab")
        self.front.hub = self.storage.hub = self
        key, certificate = folder / "key.pem", folder / "certificate.pem"
        request = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub"
        )
        names = [
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-keyout",
            str(key),
            "-out",
            str(certificate),
        ]
        subprocess.run([*request.split(), *names], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.storage.socket = context.wrap_socket(self.storage.socket, server_side=True)
        self.storage_url = f"https://127.0.0.1:{self.storage.server_port}"
        self.cache = folder / "home/hub"
        self.variables = {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.front.server_port}",
            "HF_HUB_CACHE": str(self.cache),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DOWNLOAD_TIMEOUT": "10",
            "HF_TOKEN": "hf_secret",
            "SSL_CERT_FILE": str(certificate),
        }

    @contextmanager
    def serving(self) -> Iterator[Self]:
        with self.front, self.storage:
            for server in (self.front, self.storage):
                threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            try:
                yield self
            finally:
                self.front.shutdown()
                self.storage.shutdown()
