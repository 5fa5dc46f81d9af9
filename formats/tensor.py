"""Tensors as little-endian bytes with a listed type."""

from __future__ import annotations

import math

from formats.errors import FormatError, brief

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# Each type's `struct` code and size in bytes.
DTYPES = {
    "fp32": ("f", 4),
    "int8": ("b", 1),
    "uint8": ("B", 1),
    "int16": ("h", 2),
    "uint16": ("H", 2),
    "int32": ("i", 4),
    "uint32": ("I", 4),
    "uint64": ("Q", 8),
    "ternary": ("B", 1),
}
MAX_AXES = 4
TRITS_PER_BYTE = 5
TERNARY_BYTES = 3**TRITS_PER_BYTE
TRIT_WEIGHTS = (0, 1, -1)


def ternary_row_bytes(columns: int) -> int:
    return -(-columns // TRITS_PER_BYTE)


def ternary_weights(byte: int) -> list[int]:
    """The five weights in a byte: its base-3 digits, least significant first."""
    return [TRIT_WEIGHTS[byte // 3**place % 3] for place in range(TRITS_PER_BYTE)]


class Tensor:
    """A validated array. Ternary weights lie five to a byte, and each row starts on a new byte."""

    __slots__ = ("data", "dtype", "shape")

    def __init__(self, dtype: str, shape: Sequence[int], data: bytes) -> None:
        self.dtype = dtype
        self.shape = tuple(shape)
        self.data = data
        self._check_layout()
        self._check_values()

    @classmethod
    def from_array(cls, dtype: str, values: Any) -> Tensor:
        """Pack an array whose values already lie on the type's grid."""
        import numpy as np

        array = np.asarray(values)
        if dtype != "ternary":
            return cls(dtype, array.shape, array.astype("<" + DTYPES[dtype][0]).tobytes())
        *rows, columns = array.shape
        digits = np.zeros((*rows, ternary_row_bytes(columns) * TRITS_PER_BYTE), np.uint8)
        digits[..., :columns] = array.astype(np.int8) % 3
        places = 3 ** np.arange(TRITS_PER_BYTE, dtype=np.uint8)
        return cls(dtype, array.shape, (digits.reshape(-1, TRITS_PER_BYTE) @ places).tobytes())

    def to_array(self) -> Any:
        """The values as a NumPy array; ternary weights come as int8."""
        import numpy as np

        stored = np.frombuffer(self.data, "<" + DTYPES[self.dtype][0])
        if self.dtype != "ternary":
            return stored.reshape(self.shape)
        *rows, columns = self.shape
        table = np.array([ternary_weights(byte) for byte in range(TERNARY_BYTES)], np.int8)
        return table[stored].reshape(*rows, ternary_row_bytes(columns) * TRITS_PER_BYTE)[..., :columns]

    def view(self) -> Any:
        """The stored items as a flat memoryview, for kernels; ternary bytes stay packed."""
        return memoryview(self.data).cast(DTYPES[self.dtype][0])  # type: ignore[call-overload]

    def to_map(self) -> dict[str, object]:
        return {"dtype": self.dtype, "shape": list(self.shape), "data": self.data}

    def _check_layout(self) -> None:
        if self.dtype not in DTYPES:
            raise FormatError(f"a tensor has type {brief(self.dtype)}; expected one of {', '.join(DTYPES)}")
        axes_fit = all(type(size) is int and 0 <= size < 2**31 for size in self.shape)
        if not (axes_fit and 1 <= len(self.shape) <= MAX_AXES):
            raise FormatError(f"a tensor has shape {brief(self.shape)}; expected 1 to {MAX_AXES} sizes")
        *rows, columns = self.shape
        row_bytes = ternary_row_bytes(columns) if self.dtype == "ternary" else columns * DTYPES[self.dtype][1]
        expected = math.prod(rows) * row_bytes
        if len(self.data) != expected:
            raise FormatError(
                f"a tensor of {self.dtype} {self.shape} holds {len(self.data)} bytes; expected {expected}"
            )

    def _check_values(self) -> None:
        # Finite 32-bit values cannot overflow a 64-bit sum, so one test covers them all.
        if self.dtype == "fp32" and not math.isfinite(sum(self.view())):
            raise FormatError("a tensor holds NaN or infinity; expected finite values")
        if self.dtype == "int8" and b"\x80" in self.data:
            raise FormatError("an int8 tensor holds -128; expected -127 to 127")
        if self.dtype == "ternary":
            if any(byte in self.data for byte in range(TERNARY_BYTES, 256)):
                raise FormatError(f"a ternary tensor holds a byte above {TERNARY_BYTES - 1}")
            row_bytes, used = ternary_row_bytes(self.shape[-1]), self.shape[-1] % TRITS_PER_BYTE
            if used and self.data[row_bytes - 1 :: row_bytes].translate(None, bytes(range(3**used))):
                raise FormatError("a ternary tensor has weights past the end of a row; expected zeros")
