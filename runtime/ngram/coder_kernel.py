"""Arithmetic coding with a reader's probabilities, in 56-bit integers."""

import cython
from cython.cimports.runtime.ngram.reader_kernel import Reader

from formats.errors import FormatError

WINDOW_BYTES = 7
TOP = 1 << 56
BOTTOM = 1 << 48
SCALE = 2.0**30


class Coder:
    """Encodes or decodes one stream, a piece at a time.

    `low` is the start of the interval when encoding, and the stream's distance above it when decoding.
    """

    def __init__(self, reader: Reader, stream: bytes = b"") -> None:
        self.reader = reader
        self.stream, self.position = bytearray(stream), 0
        self.low, self.width = 0, TOP
        self.bounds = [0] * 257
        if stream:
            self.stream += bytes(WINDOW_BYTES - 1)
            self.low = int.from_bytes(self.stream[:WINDOW_BYTES], "big")
            self.position = WINDOW_BYTES

    def encode(self, text: bytes) -> None:
        self.stream += bytes(4 * len(text))
        stream = self.stream
        with cython.nogil:
            for index in range(len(text)):
                self._divide()
                self.low += self._narrow(text[index])
                while self.width < BOTTOM:
                    self._shift_out(stream)
        del self.stream[self.position :]

    def finish(self) -> bytes:
        """The stream. It ends with one byte that, followed by zeros, lies inside the last interval."""
        self.stream.append(0)
        self.low += BOTTOM - 1
        self._shift_out(self.stream)
        return bytes(self.stream)

    def decode(self, size: int) -> bytearray:
        piece = bytearray(size)
        text, stream, end = piece, self.stream, len(self.stream)
        with cython.nogil:
            for index in range(size):
                self._divide()
                target = self.low // self.unit
                byte = 0
                while byte < 255 and self.bounds[byte + 1] <= target:
                    byte += 1
                text[index] = byte
                self.low -= self._narrow(byte)
                while self.width < BOTTOM:
                    if self.position == end:
                        raise FormatError("the compressed stream ends before its text does; copy it again")
                    self.low = self.low << 8 | stream[self.position]
                    self.position += 1
                    self.width <<= 8
        return piece

    def _divide(self) -> None:
        """Share the interval among the 256 bytes. The uniform share gives each a part."""
        self.reader.predict(1.0 / 256)
        total = 0
        for byte in range(256):
            total += cython.cast(cython.int, self.reader.probabilities[byte] * SCALE)
            self.bounds[byte + 1] = total
        self.unit = self.width // total

    def _narrow(self, byte: int) -> int:
        """Read a byte, keep its part of the interval, and return where that part starts."""
        self.reader.read(byte, 0)
        self.width = self.unit * (self.bounds[byte + 1] - self.bounds[byte])
        return self.unit * self.bounds[byte]

    def _shift_out(self, stream: bytearray) -> None:
        if self.low >= TOP:
            carried = self.position - 1
            while stream[carried] == 255:
                stream[carried] = 0
                carried -= 1
            stream[carried] += 1
        stream[self.position] = self.low >> 48 & 255
        self.position += 1
        self.low = (self.low & (BOTTOM - 1)) << 8
        self.width <<= 8
