"""The edge build in Chromium, on a page and in a Web Worker."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from headless import chromium

HERE = Path(__file__).parent
WORKER = b"""import { play } from '/scenes.js';
onmessage = async ({ data }) => postMessage(await play(...data));"""
PLACES = {
    "page": "async (scene) => (await import('/scenes.js')).play(...scene)",
    "worker": """(scene) => new Promise((resolve, reject) => {
        const worker = new Worker('/worker.js', { type: 'module' });
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = reject;
        worker.postMessage(scene);
    })""",
}


@pytest.fixture(scope="module")
def site():
    """Serves the application, and stands in for the service on the same origin."""
    esbuild = HERE.parent / "node_modules/.bin/esbuild"
    scenes = subprocess.check_output([esbuild, HERE / "scenes.mjs", "--bundle", "--format=esm"])
    scripts = {"/scenes.js": scenes, "/worker.js": WORKER}

    class Handler(BaseHTTPRequestHandler):
        def answer(self, kind, body):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            kind = "text/javascript" if self.path in scripts else "text/html"
            self.answer(kind, scripts.get(self.path, b""))

        def do_POST(self):
            server.writes.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.answer("application/json", b'{"stored": true, "atom_id": "a1"}')

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def page(site):
    with chromium() as browser:
        opened = browser.new_page()
        opened.goto(site.url)
        yield opened


@pytest.fixture(params=PLACES)
def play(request, site, page):
    site.writes = []
    options = {"apiKey": "test-key-7f3a9c51d2", "baseUrl": site.url}
    return lambda scene, **more: page.evaluate(PLACES[request.param], [scene, options | more])


@pytest.mark.parametrize("scene", ["search", "pastTools", "pastClient", "mnemoverseTools"])
def test_each_entry_is_refused(play, site, scene):
    error = play(scene)["error"]
    assert error["code"] == "browser_runtime"
    assert "dangerouslyAllowBrowser" in error["message"]
    assert site.writes == []


def test_it_runs_when_allowed(play, site):
    outcome = play("mnemoverseTools", dangerouslyAllowBrowser=True)
    assert outcome["result"]["structuredContent"]["memory_id"] == "a1"
    assert [write["domain"] for write in site.writes] == ["ana"]
