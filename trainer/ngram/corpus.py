"""The text to count, joined into one scratch file, and the slices of it that are held out."""

import hashlib
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from io import BufferedRandom, BytesIO
from pathlib import Path

import zstandard

from formats.errors import InputError
from formats.files import reason
from formats.ngram import MAX_QUERY_BYTES

PIECE_BYTES = 1 << 20
COMPRESSED_PIECE_BYTES = 1 << 10  # which unpack to 32 MB at the very most
MAX_SLICES = 20
MIN_SLICE_BYTES = 2000


class TextCorpus:
    """With `lines`, the text is a newline and then whole lines, and no n-gram spans two of them."""

    def __init__(self, pieces: Iterable[bytes], folder: Path | None, lines: bool = False) -> None:
        self.folder = folder
        self.file = spill(pieces, folder)
        weakref.finalize(self, self.file.close)
        self.digest = hashlib.file_digest(self.file, "sha256").hexdigest()
        self.size = self.file.tell()
        if not self.size:
            raise InputError("the training text is empty; expected some bytes to count")
        self.lines = lines

    def read(self, start: int, stop: int) -> bytes:
        self.file.seek(start)
        return self.file.read(stop - start)

    def spread_slices(self, total_bytes: int) -> list[range]:
        """Two slices or more, evenly spaced, with about `total_bytes` in all."""
        number = min(max(total_bytes // MIN_SLICE_BYTES, 2), MAX_SLICES)
        length = max(total_bytes // number, 1)
        starts = [(self.size - length) * (2 * index + 1) // (2 * number) for index in range(number)]
        if not self.lines:
            return [range(start, start + length) for start in starts]
        return [
            range(self._line_break(start), self._line_break(start + length - 1, True)) for start in starts
        ]

    def text_of(self, positions: range) -> bytes:
        """A line's n-grams start at the newline before it, and its text ends with the one after it."""
        return self.read(positions.start + self.lines, positions.stop + self.lines)

    def _line_break(self, position: int, after: bool = False) -> int:
        position = min(position, self.size - 2)
        start = max(position - MAX_QUERY_BYTES - 1, 0)
        around = self.read(start, position + MAX_QUERY_BYTES + 2)
        split = position - start + 1
        return start + (around.index(b"\n", split) if after else around.rindex(b"\n", 0, split))


def spill(pieces: Iterable[bytes | bytearray], folder: Path | None) -> BufferedRandom:
    """A temporary file without a name, which goes when this process does, even if it is killed."""
    file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
    file.writelines(pieces)
    file.seek(0)
    return file


def read_start(path: Path, size: int) -> bytes:
    content = BytesIO()
    for piece in read_files([path]):
        content.write(piece[: size - content.tell()])
        if content.tell() == size:
            break
    return content.getvalue()


def read_files(paths: Iterable[Path]) -> Iterator[bytes]:
    """The files' bytes, one after another with nothing between them. `.zst` files are unpacked."""
    for path in paths:
        if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip"):
            raise InputError(f"{path} is packed in a form that is not read; unpack it, or pack it as .zst")
        try:
            with open(path, "rb") as file:
                if path.suffix.lower() == ".zst":
                    yield from _unpacked(iter(lambda: file.read(COMPRESSED_PIECE_BYTES), b""))
                else:
                    yield from iter(lambda: file.read(PIECE_BYTES), b"")
        except (OSError, zstandard.ZstdError) as error:
            raise InputError(f"cannot read {path}: {reason(error)}") from None


def _unpacked(pieces: Iterable[bytes]) -> Iterator[bytes]:
    # The library's stream reader takes a truncated file for a whole one.
    frame = None
    for piece in pieces:
        while piece:
            if frame is None or frame.eof:
                frame = zstandard.ZstdDecompressor().decompressobj()
            yield frame.decompress(piece)
            piece = frame.unused_data
    if frame is None or not frame.eof:
        raise zstandard.ZstdError("it is cut short; copy it again")
