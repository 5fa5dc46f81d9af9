"""The bundled models, each pinned by the SHA-256 of its file."""

import os

DIGESTS: dict[str, str] = {}


def path_of(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), f"{name}.riido")
