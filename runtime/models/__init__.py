"""The bundled models, each pinned by the SHA-256 of its file."""

import os

DIGESTS = {
    "code": "08b033e7f0abd7d32c5e29a73083653a561e409089ce1d4bc73ee051df61e416",
    "labels": "ba9a33fb6a88ff67c9d939f0a15ec4197b538eb315e1c72e90581801ec1cdef9",
    "labels-32k": "4b23abb3240ee74b61d85e328ff589b840fb15af9c64cfb5ed2d4686e1d42a46",
}


def path_of(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), f"{name}.riido")
