"""The bundled models, each pinned by the SHA-256 of its file."""

import os

DIGESTS = {
    "code": "52893b4b0bdf7aed19f3287cadd8c4051b50caf6e3d11e51b27b388a47edc209",
}


def path_of(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), f"{name}.riido")
