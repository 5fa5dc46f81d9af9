"""The bundled models, each pinned by the SHA-256 of its file."""

import os

DIGESTS = {
    "code": "c86dce2277639732fe4633826fdd90c01fbf8cca163c3c003a169d92fb8e9f4a",
    "labels": "ba9a33fb6a88ff67c9d939f0a15ec4197b538eb315e1c72e90581801ec1cdef9",
    "labels-32k": "4b23abb3240ee74b61d85e328ff589b840fb15af9c64cfb5ed2d4686e1d42a46",
}


def path_of(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), f"{name}.riido")
