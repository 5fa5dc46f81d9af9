"""Turns text into sorted records: one for each distinct longest n-gram and the byte before it."""

import cython
from cython.cimports.libc.string import memchr, memcmp, memcpy, memset
from cython.cimports.runtime.ngram.structs import ORDER
from cython.cimports.trainer.ngram.structs import HELD_OUT, KEY_BYTES, LENGTH_SHIFT, OPENS, Record

RECORD_BYTES = cython.sizeof(Record)


def cut_records(
    text: cython.const[cython.uchar][::1],
    start: cython.Py_ssize_t,
    lines: cython.bint,
    held_out: cython.const[cython.uchar][::1],
) -> bytearray:
    """A record for each flag in `held_out`, from `start` on. With `lines`, no n-gram runs past a newline."""
    buffer = bytearray(len(held_out) * RECORD_BYTES)
    records: cython.pointer[Record] = cython.cast(cython.pointer[Record], cython.cast(cython.p_char, buffer))
    position: cython.Py_ssize_t
    with cython.nogil:
        for position in range(start, start + held_out.shape[0]):
            gram: cython.p_const_uchar = cython.address(text[position])
            length: cython.Py_ssize_t = min(text.shape[0] - position, ORDER)
            end: cython.p_void = memchr(gram + 1, 10, length - 1) if lines else cython.NULL
            if end != cython.NULL:
                length = cython.cast(cython.p_const_uchar, end) - gram + 1
            opens: cython.bint = position == 0 or (lines and gram[0] == 10)
            record: cython.pointer[Record] = records + position - start
            memcpy(record.gram, gram, length)
            record.shape = length << LENGTH_SHIFT | OPENS * opens | HELD_OUT * held_out[position - start]
            record.previous = 0 if opens else text[position - 1]
            record.repeats = 1
    return buffer


def sort_records(buffer: bytearray) -> None:
    """Sort in place, and fold equal records into as few as their repeats need."""
    size: cython.Py_ssize_t = len(buffer) // RECORD_BYTES
    scratch = bytearray(len(buffer))
    records: cython.pointer[Record] = cython.cast(cython.pointer[Record], cython.cast(cython.p_char, buffer))
    spare: cython.pointer[Record] = cython.cast(cython.pointer[Record], cython.cast(cython.p_char, scratch))
    kept: cython.Py_ssize_t = min(size, 1)
    index: cython.Py_ssize_t
    with cython.nogil:
        _radix_sort(records, spare, size, 0)
        for index in range(1, size):
            last: cython.pointer[Record] = records + kept - 1
            if memcmp(last, records + index, KEY_BYTES) == 0 and last.repeats + records[index].repeats <= 255:
                last.repeats += records[index].repeats
            else:
                records[kept] = records[index]
                kept += 1
    del buffer[kept * RECORD_BYTES :]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _radix_sort(
    records: cython.pointer[Record],
    spare: cython.pointer[Record],
    size: cython.Py_ssize_t,
    column: cython.int,
) -> cython.void:
    if size <= 48:
        _insertion_sort(records, size)
        return
    ends = cython.declare(cython.int[256])
    digits: cython.p_uchar = cython.cast(cython.p_uchar, records) + column
    index: cython.Py_ssize_t
    digit: cython.int
    memset(ends, 0, cython.sizeof(ends))
    for index in range(size):
        ends[digits[index * cython.sizeof(Record)]] += 1
    start: cython.int = 0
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


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _insertion_sort(records: cython.pointer[Record], size: cython.Py_ssize_t) -> cython.void:
    index: cython.Py_ssize_t
    for index in range(1, size):
        moving: Record = records[index]
        high: cython.ulonglong = _word(cython.address(moving), 0)
        low: cython.ulonglong = _word(cython.address(moving), 8)
        place: cython.Py_ssize_t = index
        while place:
            other: cython.ulonglong = _word(records + place - 1, 0)
            if other < high or (other == high and _word(records + place - 1, 8) <= low):
                break
            records[place] = records[place - 1]
            place -= 1
        records[place] = moving


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _word(record: cython.pointer[Record], offset: cython.int) -> cython.ulonglong:
    """Eight bytes as a big-endian number, which compilers make a load and a swap."""
    word: cython.ulonglong = 0
    index: cython.int
    for index in range(8):
        word = word << 8 | cython.cast(cython.p_uchar, record)[offset + index]
    return word
