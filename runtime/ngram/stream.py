"""A compressed text: a header that names the model and checks the text, then the arithmetic code."""

import struct
import zlib
from collections.abc import Callable

from formats.errors import FormatError, InputError, brief
from runtime.ngram.coder_kernel import Coder
from runtime.ngram.reader_kernel import PIECE_BYTES, Reader

MAGIC = b"Rz\x01"
# A few bytes of code can stand for any amount of predictable text, so only the stated length bounds the work.
MAX_TEXT_BYTES = 100_000_000
# The magic and version, the start of the model's digest, the text's length, and the text's CRC-32.
HEADER = struct.Struct("<3s6s5sI")
# The CRC-32 of all before it, so that damage is found before any time goes into decoding.
TRAILER = struct.Struct("<I")


def compress(new_reader: Callable[[int], Reader], digest: str, text: bytes) -> bytes:
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"the text has {len(text):,} bytes; the limit is {MAX_TEXT_BYTES:,}. Divide it")
    coder = Coder(new_reader(len(text)))
    for start in range(0, len(text), PIECE_BYTES):
        coder.encode(text[start : start + PIECE_BYTES])
    header = HEADER.pack(MAGIC, bytes.fromhex(digest), len(text).to_bytes(5, "little"), zlib.crc32(text))
    stream: bytes = header + coder.finish()
    return stream + TRAILER.pack(zlib.crc32(stream))


def decompress(new_reader: Callable[[int], Reader], digest: str, stream: bytes, max_bytes: int) -> bytes:
    if not stream.startswith(MAGIC):
        raise FormatError(f"not a compressed text: it starts with {brief(stream[:3])}; expected {MAGIC!r}")
    checked, trailer = stream[: -TRAILER.size], stream[-TRAILER.size :]
    if len(checked) <= HEADER.size or trailer != TRAILER.pack(zlib.crc32(checked)):
        raise FormatError("the compressed text is damaged or cut short: its checksum differs. Copy it again")
    _, model, length, checksum = HEADER.unpack_from(checked)
    if not digest.startswith(model.hex()):
        raise FormatError(
            f"the text was compressed with model {model.hex()}, and this is {digest[:12]}; use that one"
        )
    size = int.from_bytes(length, "little")
    if size > (limit := min(max_bytes, MAX_TEXT_BYTES)):
        raise FormatError(f"the stream holds a text of {size:,} bytes; the limit is {limit:,}")
    coder = Coder(new_reader(size), checked[HEADER.size :])
    text = b"".join(coder.decode(min(PIECE_BYTES, size - start)) for start in range(0, size, PIECE_BYTES))
    if zlib.crc32(text) != checksum:
        raise FormatError("the decoded text differs from its checksum; the stream was not made by `compress`")
    return text
