"""The bundled models. `NAME.sha256`, as `sha256sum` writes it, pins the file `NAME.riido`."""

import os

_FOLDER = os.path.dirname(__file__)

NAMES = sorted(file.removesuffix(".sha256") for file in os.listdir(_FOLDER) if file.endswith(".sha256"))
# Bundled files of earlier releases, which users' gates still name, and the model that has each one's place.
SUCCESSORS = {
    "08b033e7f0abd7d32c5e29a73083653a561e409089ce1d4bc73ee051df61e416": "code",
    "ba9a33fb6a88ff67c9d939f0a15ec4197b538eb315e1c72e90581801ec1cdef9": "labels",
    "4b23abb3240ee74b61d85e328ff589b840fb15af9c64cfb5ed2d4686e1d42a46": "labels-32k",
}


def path_of(name: str) -> str:
    return os.path.join(_FOLDER, f"{name}.riido")


def digest_of(name: str) -> str:
    with open(os.path.join(_FOLDER, f"{name}.sha256"), "rb") as pin:
        return pin.read().split()[0].decode()
