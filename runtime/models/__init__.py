"""The bundled models, each pinned by the SHA-256 of its file."""

import os

DIGESTS = {
    "code": "c86dce2277639732fe4633826fdd90c01fbf8cca163c3c003a169d92fb8e9f4a",
}


def path_of(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), f"{name}.riido")
