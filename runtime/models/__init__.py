"""The bundled models, each pinned by the SHA-256 of its file."""

import os

DIGESTS = {
    "code": "c86dce2277639732fe4633826fdd90c01fbf8cca163c3c003a169d92fb8e9f4a",
    "labels": "ba9a33fb6a88ff67c9d939f0a15ec4197b538eb315e1c72e90581801ec1cdef9",
    "labels-32k": "5bfed728116efba0ca81ae16403b4e2019f284ab63c85058de1b76f0da8bffbd",
}


def path_of(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), f"{name}.riido")
