"""all-MiniLM-L6-v2 behind an OpenAI-compatible /embeddings endpoint on loopback.

Run as a program, it prints its URL and serves until interrupted.
"""

import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

NAME = "all-MiniLM-L6-v2"
MAX_TOKENS = 256


def load(file: str = "model.onnx", tokens_pooled: int = MAX_TOKENS) -> Callable[[str], list[float]]:
    # Before the import, which is when ONNX Runtime would first report home.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    tokenizer = Tokenizer.from_file(hf_hub_download(f"Xenova/{NAME}", "tokenizer.json"))
    tokenizer.padding = tokenizer.truncation = None
    encode = tokenizer.compile().encode
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    weights = hf_hub_download(f"Xenova/{NAME}", f"onnx/{file}")
    session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def embed(text: str) -> list[float]:
        *tokens, end = encode(text).ids
        ids = np.array([[*tokens[: MAX_TOKENS - 1], end]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        states = session.run(None, inputs)[0][0][:tokens_pooled]
        return [float(number) for number in states.mean(axis=0)]

    return embed


@contextmanager
def serve(embed: Callable[[str], list[float]]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            data = [{"index": i, "embedding": embed(text)} for i, text in enumerate(texts)]
            body = json.dumps({"data": data}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


if __name__ == "__main__":
    with serve(load()) as url, suppress(KeyboardInterrupt):
        print(url, flush=True)
        threading.Event().wait()
