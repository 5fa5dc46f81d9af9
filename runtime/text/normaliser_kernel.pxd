cimport cython
from runtime.kernels.growth_kernel cimport Records
from runtime.text.structs cimport PyCFunction

cdef PyCFunction is_ascii

ctypedef fused character:
    unsigned char
    unsigned int

@cython.final
cdef class Normaliser:
    cdef object describe, compose
    cdef bint keep_plurals
    cdef Py_ssize_t tail_bytes
    cdef unsigned long long[::1] entries, ascii_entries
    cdef bytearray replacements

    @cython.locals(letters=cython.p_const_uchar, out=cython.p_uchar, codes=cython.p_uint)
    cdef bytes words(self, str text)
    @cython.locals(codes=cython.p_uint, out=cython.p_uchar)
    cdef int* write_traced(self, str text, Records words, Records numbers) except NULL
    cdef Py_ssize_t write_ascii(self, const unsigned char* text, Py_ssize_t count, unsigned char* out) noexcept nogil
    cdef Py_ssize_t _room(self, const unsigned int* codes, Py_ssize_t count) except -1
    @cython.locals(payload=cython.ulonglong)
    cdef int _learn(self, unsigned int code) except -1

cdef const unsigned char* ascii_letters(str text) except? NULL
cdef Py_ssize_t ascii_room(Py_ssize_t count) noexcept nogil
@cython.locals(previous=cython.uint, role=cython.uint, before=cython.ulonglong, i=cython.Py_ssize_t, size=cython.Py_ssize_t, first=cython.Py_ssize_t, run_next=cython.Py_ssize_t)
cdef Py_ssize_t _write(
    const unsigned long long* entries, const char* replacements, bint keep_plurals,
    const character* codes, Py_ssize_t count, unsigned char* out, int* origins,
) noexcept nogil
@cython.locals(payload=cython.ulonglong)
cdef Py_ssize_t _replace(unsigned long long entry, const char* replacements, unsigned char* out) noexcept nogil
cdef bint _starts_word(
    const unsigned long long* entries, bint keep_plurals, unsigned int previous, const character* codes, Py_ssize_t count
) noexcept nogil
@cython.locals(longest=cython.Py_ssize_t, length=cython.Py_ssize_t)
cdef Py_ssize_t _longest_word(const unsigned char* words, Py_ssize_t size) noexcept nogil
