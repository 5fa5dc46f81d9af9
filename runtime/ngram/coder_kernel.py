"""Arithmetic coding with a reader's probabilities, in 56-bit integers."""

import cython
from cython.cimports.runtime.ngram.reader_kernel import Reader

from formats.errors import FormatError

WINDOW_BYTES = cython.declare(cython.int, 7)
TOP = cython.declare(cython.ulonglong, 1 << 56)
BOTTOM = cython.declare(cython.ulonglong, 1 << 48)
SCALE = cython.declare(cython.double, 2.0**30)


@cython.final
@cython.cclass
class Coder:
    """Encodes or decodes one stream, a piece at a time.

    `low` is the start of the interval when encoding, and the stream's distance above it when decoding.
    """

    reader: Reader
    stream: bytearray
    position: cython.Py_ssize_t
    low: cython.ulonglong
    width: cython.ulonglong
    unit: cython.ulonglong
    bounds: cython.ulonglong[257]

    def __init__(self, reader: Reader, stream: bytes = b"") -> None:
        self.reader = reader
        self.width = TOP
        self.stream = bytearray(stream)
        if stream:
            self.stream += bytes(WINDOW_BYTES - 1)
            self.low = int.from_bytes(self.stream[:WINDOW_BYTES], "big")
            self.position = WINDOW_BYTES

    def encode(self, text: cython.const[cython.uchar][::1]) -> None:
        self.stream += bytes(4 * len(text))
        stream: cython.p_uchar = self.stream
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(text.shape[0]):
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

    def decode(self, size: cython.Py_ssize_t) -> bytearray:
        piece = bytearray(size)
        text: cython.p_uchar = piece
        stream: cython.p_uchar = self.stream
        end: cython.Py_ssize_t = len(self.stream)
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(size):
                self._divide()
                target: cython.ulonglong = self.low // self.unit
                byte: cython.int = 0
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

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _divide(self) -> cython.void:
        """Share the interval among the 256 bytes. The reader's reserve gives each a part."""
        probabilities = cython.declare(cython.double[256])
        self.reader.predict(probabilities, 1.0 / 256)
        total: cython.ulonglong = 0
        byte: cython.int
        for byte in range(256):
            total += cython.cast(cython.int, probabilities[byte] * SCALE)
            self.bounds[byte + 1] = total
        self.unit = self.width // total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _narrow(self, byte: cython.uchar) -> cython.ulonglong:
        """Read a byte, keep its part of the interval, and return where that part starts."""
        self.reader.read(byte, 0)
        self.width = self.unit * (self.bounds[byte + 1] - self.bounds[byte])
        return self.unit * self.bounds[byte]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _shift_out(self, stream: cython.p_uchar) -> cython.void:
        if self.low >= TOP:
            carried: cython.Py_ssize_t = self.position - 1
            while stream[carried] == 255:
                stream[carried] = 0
                carried -= 1
            stream[carried] += 1
        stream[self.position] = self.low >> 48 & 255
        self.position += 1
        self.low = (self.low & (BOTTOM - 1)) << 8
        self.width <<= 8
