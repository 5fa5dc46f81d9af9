"""The bundled models, each pinned by the SHA-256 of its file."""

import os

DIGESTS = {
    "code": "c86dce2277639732fe4633826fdd90c01fbf8cca163c3c003a169d92fb8e9f4a",
    "labels": "5ba280bf3992c07d8a27fdba60ec9eea768662ebbf1be339603d4a1b42493133",
    "labels-32k": "7317cde155adb1e9f8faa1789bafb9343de025230e4863cb89bb7eb052718d8a",
}


def path_of(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), f"{name}.riido")
