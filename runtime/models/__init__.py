"""The bundled models, each pinned by the SHA-256 of its file."""

import os

DIGESTS = {
    "code": "c86dce2277639732fe4633826fdd90c01fbf8cca163c3c003a169d92fb8e9f4a",
    "labels": "ba9a33fb6a88ff67c9d939f0a15ec4197b538eb315e1c72e90581801ec1cdef9",
    "labels-32k": "f52f9707bfc1669118b76fec1b7e00609d33804ea0e105b5300b4aaf85c0e2f5",
}


def path_of(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), f"{name}.riido")
