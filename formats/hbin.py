"""The Go riido-hints' `.hbin` file: 8,192 weights of a linear scorer. We read these and never write them."""

import math
import struct

from formats.errors import FormatError

MAGIC = b"RIIDOH01"
DIMENSION = 8192
HEADER = struct.Struct("<8sIB3sfI")  # magic, dimension, kind, reserved, scale, non-zero count
FP32, INT8, TERNARY = range(3)
BITMAP_BYTES = DIMENSION // 8


def read_weights(file: bytes) -> list[float]:
    if len(file) < HEADER.size:
        raise _refusal(f"{len(file)} bytes", f"at least {HEADER.size}")
    magic, dimension, kind, reserved, scale, count = HEADER.unpack_from(file)
    if (magic, dimension, reserved) != (MAGIC, DIMENSION, bytes(3)) or kind > TERNARY:
        raise _refusal("an unknown header", f"{MAGIC!r}, dimension {DIMENSION} and kind 0 to 2")
    if not 0 <= scale < math.inf or count > DIMENSION:
        raise _refusal(f"scale {scale} and count {count}", "a finite scale from 0 and a count to 8192")
    payload = file[HEADER.size :]
    length = (4 * DIMENSION, DIMENSION, BITMAP_BYTES + math.ceil(count / 8))[kind]
    if len(payload) != length:
        raise _refusal(f"{len(file)} bytes", str(HEADER.size + length))
    weights = _ternary(payload, scale, count) if kind == TERNARY else _dense(payload, kind, scale)
    if DIMENSION - weights.count(0) != count:
        raise _refusal(f"{DIMENSION - weights.count(0)} weights that are not zero", str(count))
    return weights


def _dense(payload: bytes, kind: int, scale: float) -> list[float]:
    if kind == INT8:
        if b"\x80" in payload:
            raise _refusal("an int8 value of -128", "-127 to 127")
        return [code * scale for code in struct.unpack(f"{DIMENSION}b", payload)]
    weights = list(struct.unpack(f"<{DIMENSION}f", payload))
    if not all(map(math.isfinite, weights)):
        raise _refusal("NaN or infinity", "finite weights")
    return weights


def _ternary(payload: bytes, scale: float, count: int) -> list[float]:
    present = int.from_bytes(payload[:BITMAP_BYTES], "little")
    signs = int.from_bytes(payload[BITMAP_BYTES:], "little")
    if present.bit_count() != count or signs >> count:
        raise _refusal("stray presence or sign bits", f"{count} of each")
    weights = [0.0] * DIMENSION
    for place, index in enumerate(index for index in range(DIMENSION) if present >> index & 1):
        weights[index] = scale if signs >> place & 1 else -scale
    return weights


def _refusal(found: str, expected: str) -> FormatError:
    return FormatError(f"the .hbin model has {found}; expected {expected}")
