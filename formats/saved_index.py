"""A saved index: a header, a msgpack directory, then raw sections. See docs/model-files.md."""

from __future__ import annotations

import os
import struct
from array import array
from itertools import accumulate, pairwise
from mmap import ACCESS_COPY, mmap

import msgpack
import xxhash

from formats.errors import FormatError, InputError
from formats.fields import Fields, unpack_map
from formats.files import FilePath, checked_path, reason, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, BinaryIO

MAGIC = b"RIIDOIDX"
FORMAT_VERSION = 1
HEADER = struct.Struct("<8sIIQ")  # magic, format version, directory length, XXH3 of all that follows
MAX_DIRECTORY_BYTES = 1 << 20
ALIGNMENT = 8  # zeros fill out the directory and each section, so that a mapped file's numbers are aligned


class Sections:
    """Named runs of bytes, checked for size as they are taken."""

    def __init__(self, sections: dict[str, memoryview]) -> None:
        self._sections = sections

    def take(self, name: str, code: str, length: int | None = None) -> Any:
        """A section as a writable view of `array` type `code`, of `length` items if that is given."""
        section = self._sections.pop(name, None)
        item_size = struct.calcsize(code)
        if section is None or len(section) % item_size or length not in (None, len(section) // item_size):
            raise FormatError(f"section {name!r} is missing or has the wrong size")
        return section.cast(code)  # type: ignore[call-overload]

    def take_texts(self, name: str) -> list[str]:
        letters, ends = self.take(name, "B"), self.take(f"{name}.ends", "Q").tolist()
        if ends != sorted(ends) or len(letters) != (ends[-1] if ends else 0):
            raise FormatError(f"the texts of section {name!r} overlap or leave a gap")
        try:
            return [str(letters[start:end], "utf-8", "surrogatepass") for start, end in pairwise([0, *ends])]
        except UnicodeDecodeError:
            raise FormatError(f"section {name!r} is not UTF-8") from None


def text_sections(name: str, texts: Sequence[str]) -> dict[str, Any]:
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    return {name: b"".join(encoded), f"{name}.ends": array("Q", accumulate(map(len, encoded)))}


def write(path: FilePath, about: Mapping[str, object], sections: Mapping[str, Any], *, private: bool) -> None:
    """Save `about`, a small map, and `sections`, any contiguous buffers."""
    views = [memoryview(section) for section in sections.values()]
    lengths = [view.nbytes for view in views]
    directory = msgpack.packb({"about": about, "names": list(sections), "lengths": lengths})
    parts = [
        piece for view in [memoryview(directory), *views] for piece in (view, bytes(-view.nbytes % ALIGNMENT))
    ]
    checksum = xxhash.xxh3_64()
    for part in parts:
        checksum.update(part)
    header = HEADER.pack(MAGIC, FORMAT_VERSION, len(directory), checksum.intdigest())
    write_atomically(path, [header, *parts], private=private)


def read(path: FilePath, *, mapped: bool = False) -> tuple[Fields, Sections]:
    """:param mapped: spare the copy. The file must then not be overwritten in place while it is in use."""
    try:
        with open(checked_path(path), "rb") as file:
            return _read(file, mapped)
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)}: {reason(error)}") from None


def _read(file: BinaryIO, mapped: bool) -> tuple[Fields, Sections]:
    header = file.read(HEADER.size)
    if len(header) < HEADER.size or not header.startswith(MAGIC):
        raise FormatError("it does not start like a saved index")
    _, version, directory_length, expected_checksum = HEADER.unpack(header)
    if version != FORMAT_VERSION:
        raise FormatError(f"it has format version {version}; this release reads {FORMAT_VERSION}")
    if directory_length > MAX_DIRECTORY_BYTES:
        raise FormatError(
            f"its directory has {directory_length:,} bytes; the limit is {MAX_DIRECTORY_BYTES:,}"
        )
    raw_directory = file.read(directory_length)
    directory = unpack_map(raw_directory, "its directory")
    about = Fields(directory.take("about", dict), "the index")
    names, lengths = directory.texts("names"), directory.take("lengths", list)
    directory.finish()
    if len(set(names)) != len(lengths) or len(names) != len(lengths):
        raise FormatError("its directory does not give each section one name and one length")
    if any(type(length) is not int or length < 0 for length in lengths):
        raise FormatError("its directory holds a length that is not a count")
    _, *starts, size = accumulate(
        (length + -length % ALIGNMENT for length in [directory_length, *lengths]), initial=HEADER.size
    )
    if size != os.fstat(file.fileno()).st_size:
        raise FormatError("it is truncated or padded")
    content = memoryview(mmap(file.fileno() if mapped else -1, size, access=ACCESS_COPY))
    if not mapped:
        file.seek(0)
        file.readinto(content)  # type: ignore[attr-defined]
    if xxhash.xxh3_64_intdigest(content[HEADER.size :]) != expected_checksum:
        raise FormatError("its checksum does not match")
    spans = zip(names, starts, lengths, strict=True)
    return about, Sections({name: content[start : start + length] for name, start, length in spans})
