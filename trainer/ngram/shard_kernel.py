"""Turns text into sorted records: one for each distinct longest n-gram and the byte before it."""

import cython
from cython.cimports.libc.string import memchr, memcmp, memcpy
from cython.cimports.runtime.ngram.structs import ORDER
from cython.cimports.trainer.ngram.structs import HELD_OUT, KEY_BYTES, LENGTH_SHIFT, OPENS, Record

RECORD_BYTES = cython.sizeof(Record)


def cut_records(text: bytes, start: int, lines: bool, held_out: bytes) -> bytearray:
    """A record for each flag in `held_out`, from `start` on. With `lines`, no n-gram runs past a newline."""
    buffer = bytearray(len(held_out) * RECORD_BYTES)
    records = _records(buffer)
    with cython.nogil:
        for position in range(start, start + len(held_out)):
            gram = cython.address(text[position])
            length = min(len(text) - position, ORDER)
            end = memchr(gram + 1, 10, length - 1) if lines else cython.NULL
            if end != cython.NULL:
                length = cython.cast(cython.p_const_uchar, end) - gram + 1
            opens = position == 0 or (lines and gram[0] == 10)
            record = records + position - start
            memcpy(record.gram, gram, length)
            record.shape = length << LENGTH_SHIFT | OPENS * opens | HELD_OUT * held_out[position - start]
            record.previous = 0 if opens else text[position - 1]
            record.repeats = 1
    return buffer


def sort_records(buffer: bytearray) -> None:
    """Sort in place, and fold equal records into as few as their repeats need."""
    size = len(buffer) // RECORD_BYTES
    scratch = bytearray(len(buffer))
    records, spare = _records(buffer), _records(scratch)
    kept = min(size, 1)
    with cython.nogil:
        _radix_sort(records, spare, size, 0)
        for index in range(1, size):
            last = records + kept - 1
            if memcmp(last, records + index, KEY_BYTES) == 0 and last.repeats + records[index].repeats <= 255:
                last.repeats += records[index].repeats
            else:
                records[kept] = records[index]
                kept += 1
    del buffer[kept * RECORD_BYTES :]


def _records(buffer: bytearray) -> Record:
    return cython.cast(cython.pointer[Record], buffer)


def _radix_sort(records: Record, spare: Record, size: int, column: int) -> None:
    if size <= 48:
        _insertion_sort(records, size)
        return
    ends = [0] * 256
    digits = cython.cast(cython.p_uchar, records) + column
    for index in range(size):
        ends[digits[index * cython.sizeof(Record)]] += 1
    start = 0
    if ends[digits[0]] < size:
        for digit in range(256):
            ends[digit], start = start, start + ends[digit]
        for index in range(size):
            digit = digits[index * cython.sizeof(Record)]
            spare[ends[digit]] = records[index]
            ends[digit] += 1
        memcpy(records, spare, size * cython.sizeof(Record))
    if column + 1 < KEY_BYTES:
        start = 0
        for digit in range(256):
            if ends[digit] > start + 1:
                _radix_sort(records + start, spare, ends[digit] - start, column + 1)
            start = max(start, ends[digit])


def _insertion_sort(records: Record, size: int) -> None:
    for index in range(1, size):
        moving = records[index]
        high, low = _word(records + index, 0), _word(records + index, 8)
        place = index
        while place:
            other = _word(records + place - 1, 0)
            if other < high or (other == high and _word(records + place - 1, 8) <= low):
                break
            records[place] = records[place - 1]
            place -= 1
        records[place] = moving


def _word(record: Record, offset: int) -> int:
    """Eight bytes as a big-endian number, which compilers make a load and a swap."""
    word = 0
    for index in range(8):
        word = word << 8 | cython.cast(cython.p_uchar, record)[offset + index]
    return word
