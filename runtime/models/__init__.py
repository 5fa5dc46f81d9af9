"""The bundled models, each pinned by the SHA-256 of its file."""

import os

DIGESTS = {
    "code": "c0738b62dff2694c0ddcb1e4977ad2fd771e9e8d4556b17d53732a6bb027b29d",
}


def path_of(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), f"{name}.riido")
