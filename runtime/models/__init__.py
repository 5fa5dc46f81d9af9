"""The bundled models. `NAME.sha256`, as `sha256sum` writes it, pins the file `NAME.riido`."""

import os

_FOLDER = os.path.dirname(__file__)

NAMES = sorted(file.removesuffix(".sha256") for file in os.listdir(_FOLDER) if file.endswith(".sha256"))
# Bundled files of earlier releases, which users' gates still name, and the model that has each one's place.
SUCCESSORS = {
    "08b033e7f0abd7d32c5e29a73083653a561e409089ce1d4bc73ee051df61e416": "code",
    "ba9a33fb6a88ff67c9d939f0a15ec4197b538eb315e1c72e90581801ec1cdef9": "labels",
    "4b23abb3240ee74b61d85e328ff589b840fb15af9c64cfb5ed2d4686e1d42a46": "labels-32k",
    "96706fdf450b301758b9940e378f49be80a2c2a72a28fbf04628b8545bcbbee4": "labels",
    "cec381f317cdea4e5909a6500c105f84fc80a65c0b9d14b6ba1de11f45f7d577": "labels-32k",
    "afd5cbc0e134dceb99a724635defd282799e88d33cf8615dc3d53369e6380526": "code",
}


def path_of(name: str) -> str:
    return os.path.join(_FOLDER, f"{name}.riido")


def digest_of(name: str) -> str:
    with open(os.path.join(_FOLDER, f"{name}.sha256"), "rb") as pin:
        return pin.read().split()[0].decode()
