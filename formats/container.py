"""The `.riido` file: a fixed header, then one Zstandard frame of msgpack. See docs/model-files.md."""

from __future__ import annotations

import struct

import msgpack
import zstandard

from formats.errors import FormatError, brief
from formats.fields import Fields, unpack_map

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

MAGIC = b"RIIDOMDL"
FORMAT_VERSION = 1
HEADER = struct.Struct("<8sIII")  # magic, format version, frame length, raw length
MAX_FILE_BYTES = 16_000_000
MAX_RAW_BYTES = 100_000_000
KINDS = ("ranker", "encoder", "gate", "ngram", "lexicon")


class Envelope:
    """What every model file holds. The kind's own schema reads `body`."""

    def __init__(self, fields: Fields) -> None:
        self.kind = fields.text("kind", KINDS)
        self.feature_version = fields.integer("feature_version", 1, 2**31)
        self.provenance = fields.notes("provenance")
        self.evaluation = fields.notes("evaluation")
        self.body = Fields(fields.take("body", dict), self.kind)
        fields.finish()


def pack(
    kind: str,
    feature_version: int,
    body: Mapping[str, object],
    *,
    provenance: Mapping[str, object] | None = None,
    evaluation: Mapping[str, object] | None = None,
    level: int = 9,
) -> bytes:
    """The bytes of a model file. `level` is Zstandard's."""
    content = {
        "kind": kind,
        "feature_version": feature_version,
        "provenance": provenance or {},
        "evaluation": evaluation or {},
        "body": body,
    }
    return frame(msgpack.packb(content), level)


def frame(raw: bytes, level: int = 9) -> bytes:
    compressed = zstandard.ZstdCompressor(level=level, write_checksum=True).compress(raw)
    return HEADER.pack(MAGIC, FORMAT_VERSION, len(compressed), len(raw)) + compressed


def unpack(file: bytes) -> Envelope:
    """Check the header, decompress and parse. The caller has already verified these same bytes."""
    raw_length = _check_header(file)
    return Envelope(unpack_map(_decompress(memoryview(file)[HEADER.size :], raw_length), "the model"))


def _check_header(file: bytes) -> int:
    if len(file) > MAX_FILE_BYTES:
        raise FormatError(f"the model has {len(file):,} bytes; the limit is {MAX_FILE_BYTES:,}")
    if not MAGIC.startswith(file[: len(MAGIC)]):
        raise FormatError(f"not a .riido model: it starts with {brief(file[:8])}; expected {MAGIC!r}")
    if len(file) < HEADER.size:
        raise FormatError(f"the model is truncated: {len(file)} bytes, where its header needs {HEADER.size}")
    _, version, frame_length, raw_length = HEADER.unpack_from(file)
    if version != FORMAT_VERSION:
        raise FormatError(
            f"the model has format version {version}; this release reads {FORMAT_VERSION}. "
            "Upgrade riido-hints"
        )
    if len(file) != HEADER.size + frame_length:
        raise FormatError(
            f"the model is truncated or padded: {len(file):,} bytes, where its header says "
            f"{HEADER.size + frame_length:,}. Copy it again"
        )
    if not 0 < raw_length <= MAX_RAW_BYTES:
        raise FormatError(f"the model unpacks to {raw_length:,} bytes; expected 1 to {MAX_RAW_BYTES:,}")
    return int(raw_length)


def _decompress(compressed: memoryview, raw_length: int) -> bytes:
    # The library ignores `max_output_size` when a frame declares a size, so the declaration is the limit.
    try:
        parameters = zstandard.get_frame_parameters(compressed)
        if parameters.content_size != raw_length:
            raise FormatError(f"the model's frame does not declare the header's {raw_length:,} bytes")
        if not parameters.has_checksum:
            raise FormatError("the model's frame has no checksum; expected one")
        return zstandard.ZstdDecompressor().decompress(compressed, allow_extra_data=False)
    except zstandard.ZstdError as error:
        raise FormatError(f"the model is damaged ({error}). Copy it again") from None
