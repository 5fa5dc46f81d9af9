"""A command palette on loopback: `python server.py [PORT]`.

The comparison with the raw model also needs the `onnx` extra, and `npm install` in this folder.
"""

import json
import sys
import tempfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import runtime

HERE = Path(__file__).parent
ONNXRUNTIME = HERE / "node_modules/onnxruntime-web/dist"
TYPES = {".html": "text/html", ".css": "text/css", ".json": "application/json", ".wasm": "application/wasm"}
OWN_FILES = ("palette.css", "palette.js", "raw.js", "normalise.js", "commands.json")
FILES = {
    "/": HERE / "index.html",
    **{f"/{name}": HERE / name for name in OWN_FILES},
    **{f"/{name}": ONNXRUNTIME / name for name in ("ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm")},
}

ROWS = 6
RECENT_BOOSTS = (1e6, 1e4, 1e2)  # a step is more than any `weight` in commands.json

commands = runtime.LabelIndex(json.loads((HERE / "commands.json").read_bytes()))


def search(query: str, recent: list[str]) -> bytes:
    """:param recent: the ids that this user chose, the latest first. They order matches of like quality."""
    boost = dict(zip(recent, RECENT_BOOSTS, strict=False))
    hits = commands.search(query, ROWS, boost=boost) if query.strip() else commands.top(ROWS, boost=boost)
    return json.dumps([hit._asdict() for hit in hits]).encode()


def small_model() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        runtime.export_onnx(runtime.load("labels-32k"), Path(folder, "model.onnx"))
        return Path(folder, "model.onnx").read_bytes()


class Handler(BaseHTTPRequestHandler):
    def handle(self) -> None:
        with suppress(ConnectionError):  # the page cancels a search when the next key is pressed
            super().handle()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path == "/search":
            given = parse_qs(url.query)
            self.reply(search(given.get("q", [""])[0], given.get("recent", [])), "application/json")
        elif url.path == "/labels-32k.onnx":
            self.reply(small_model(), "application/octet-stream")
        elif (file := FILES.get(url.path)) and file.exists():
            self.reply(file.read_bytes(), TYPES.get(file.suffix, "text/javascript"))
        else:
            self.send_error(404)

    def reply(self, body: bytes, content_type: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """What people type stays out of the log."""


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8000), Handler)
    print(f"http://127.0.0.1:{server.server_port}/", flush=True)
    server.serve_forever()
