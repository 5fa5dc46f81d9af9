"""Fetches the pinned packages with their registries' own clients, and reads their files.

Archives are only read. Nothing in them is installed or run.
"""

import io
import os
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from formats.errors import InputError
from runtime.repo.walking import MAX_FILE_BYTES

PINS = Path(__file__).with_name("pins.toml")

# Fetching a source distribution would run its build script.
_WHEELS_ALONE = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
# For each registry: the command that saves archives in the current folder, and how it spells a pin.
_CLIENTS = {
    "pypi": ([sys.executable, "-m", "pip", "download", *_WHEELS_ALONE], "=="),
    "debian": (["apt-get", "download"], "="),
    "debian-source": (["apt-get", "source", "--download-only", "--only-source"], "="),
    "npm": (["npm", "pack", "--ignore-scripts"], "@"),
}


class Package(NamedTuple):
    registry: str
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.registry}:{self.name}"


def pinned(pins: Path = PINS) -> list[Package]:
    """In the file's order. Recipes read them so, and another order trains another model."""
    tables = tomllib.loads(pins.read_text())
    return [Package(registry, *pin) for registry, table in tables.items() for pin in table.items()]


def fetch(packages: list[Package], cache: Path) -> dict[Package, Path]:
    """Each package's archive, downloading those that the cache lacks."""
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    archives, unserved = {}, []
    for package in packages:
        folder = cache / package.registry
        folder.mkdir(exist_ok=True)
        if not _archive(package, folder):
            # One at a time: a client gives up on a whole list for one withdrawn version.
            command, separator = _CLIENTS[package.registry]
            subprocess.run([*command, f"{package.name}{separator}{package.version}"], cwd=folder, check=False)
        if archive := _archive(package, folder):
            archives[package] = archive
        else:
            unserved.append(f"{package} {package.version}")
    if unserved:
        raise InputError(f"could not fetch {', '.join(unserved)}; pin versions that are served")
    return archives


def _archive(package: Package, folder: Path) -> Path | None:
    # Clients differ in how they write the separators of a name, and apt escapes a version's colon.
    name = "[-_.]".join(re.findall(r"[a-z0-9+]+", package.name.lower()))
    version = re.escape(package.version.replace(":", "%3a"))
    if package.registry == "debian-source":
        version = re.escape(package.version.rpartition(":")[2])
    pattern = re.compile(rf"{name}[-_]{version}(?:[-_].*\.whl|_.*\.deb|\.tgz|\.dsc)", re.IGNORECASE)
    return next((folder / file for file in sorted(os.listdir(folder)) if pattern.fullmatch(file)), None)


def read_files(
    archive: Path, wanted: Callable[[str], object], max_bytes: int = MAX_FILE_BYTES
) -> Iterator[tuple[str, bytes]]:
    """The path and content of each wanted regular file in a wheel, a Debian package or an npm tarball."""
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            for entry in wheel.infolist():
                if entry.file_size <= max_bytes and wanted(entry.filename):
                    yield entry.filename, wheel.read(entry)
        return
    for packed in _tarballs(archive):
        with tarfile.open(fileobj=io.BytesIO(packed)) as tarball:
            for member in tarball:
                path = member.name.removeprefix("./")
                is_wanted = member.isfile() and member.size <= max_bytes and wanted(path)
                if is_wanted and (stream := tarball.extractfile(member)):
                    yield path, stream.read()


def _tarballs(archive: Path) -> Iterator[bytes]:
    if archive.suffix == ".deb":
        yield subprocess.run(["dpkg-deb", "--fsys-tarfile", archive], capture_output=True, check=True).stdout
    elif archive.suffix == ".dsc":
        # A Debian source package lists the authors' archive, and Debian's own with the copyright file.
        for name in sorted(set(re.findall(r"[\w.+~-]+\.tar\.\w+$", archive.read_text(), re.MULTILINE))):
            yield archive.with_name(name).read_bytes()
    else:
        yield archive.read_bytes()
