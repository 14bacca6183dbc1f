"""A loopback Mnemoverse that answers as it is told, or hangs."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import mempin

PATIENCE = 60


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        service = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        service.requests.append((self.path, body))
        service.asked.set()
        if service.hangs:
            self.connection.settimeout(PATIENCE)
            self.rfile.read(1)
            service.hung_up.set()
            return
        reply = json.dumps(service.replies.pop(0) if service.replies else service.reply).encode()
        self.send_response(service.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


class Service(ThreadingHTTPServer):
    """Its first `reply` suits both a write and a search."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.status, self.hangs = [], 200, False
        self.reply = {
            "stored": True,
            "atom_id": "5d0c7a52-1b6e-4f3a-9c21-7e8d40aa13f6",
            "items": [],
        }
        self.replies = []  # Given first, one for each request.
        self.asked, self.hung_up = threading.Event(), threading.Event()

    def memory(self, **options):
        key = "mk_live_" + "0123456789abcdef" * 2
        return mempin.Memory(backend="mnemoverse", base_url=self.url, api_key=key, **options)

    def sent(self, route, field):
        return [body[field] for path, body in self.requests if path.endswith(route)]
