"""A command palette on loopback: `npm install` in this folder, then `python server.py [PORT]`."""

import json
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import runtime

HERE = Path(__file__).parent
ONNXRUNTIME = HERE / "node_modules/onnxruntime-web/dist"
TYPES = {".html": "text/html", ".css": "text/css", ".json": "application/json", ".wasm": "application/wasm"}
FILES = {
    "/": HERE / "index.html",
    **{f"/{name}": HERE / name for name in ("palette.css", "palette.js", "normalise.js", "commands.json")},
    **{f"/{name}": ONNXRUNTIME / name for name in ("ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm")},
}

commands = runtime.LabelIndex(json.loads((HERE / "commands.json").read_bytes()))
with tempfile.TemporaryDirectory() as folder:
    runtime.export_onnx(runtime.load("labels-32k"), Path(folder, "model.onnx"))
    small_model = Path(folder, "model.onnx").read_bytes()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path == "/search":
            hits = commands.search(parse_qs(url.query).get("q", [""])[0], limit=6)
            self.reply(json.dumps([hit._asdict() for hit in hits]).encode(), "application/json")
        elif url.path == "/labels-32k.onnx":
            self.reply(small_model, "application/octet-stream")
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
