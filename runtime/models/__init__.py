"""The bundled models. `NAME.sha256`, as `sha256sum` writes it, pins the file `NAME.riido`."""

import os

_FOLDER = os.path.dirname(__file__)

NAMES = sorted(file.removesuffix(".sha256") for file in os.listdir(_FOLDER) if file.endswith(".sha256"))


def path_of(name: str) -> str:
    return os.path.join(_FOLDER, f"{name}.riido")


def digest_of(name: str) -> str:
    with open(os.path.join(_FOLDER, f"{name}.sha256"), "rb") as pin:
        return pin.read().split()[0].decode()
