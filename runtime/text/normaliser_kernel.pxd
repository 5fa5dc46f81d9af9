cimport cython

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

    cdef bytes words(self, str text)
    cdef Py_ssize_t write_ascii(self, const unsigned char* text, Py_ssize_t count, unsigned char* out) noexcept nogil
    @cython.locals(letters=cython.p_const_uchar, out=cython.p_uchar, codes=cython.p_uint, origins=cython.p_int)
    cdef object _normalise(self, str text, bint with_origins)
    cdef Py_ssize_t _room(self, const unsigned int* codes, Py_ssize_t count) except -1
    @cython.locals(payload=cython.ulonglong)
    cdef int _learn(self, unsigned int code) except -1

cdef const unsigned char* ascii_letters(str text) except? NULL
cdef Py_ssize_t ascii_room(Py_ssize_t count) noexcept nogil
@cython.locals(previous=cython.uint, size=cython.Py_ssize_t, first=cython.Py_ssize_t, run_next=cython.Py_ssize_t)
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
