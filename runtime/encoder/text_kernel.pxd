cimport cython

from runtime.encoder.words_kernel cimport Word, WordTable, WordVectors


@cython.final
cdef class TextVector:
    cdef readonly WordVectors words
    cdef int width
    cdef float step
    cdef float sums[1024]
    cdef signed char codes[1024]
    cdef short wide_codes[1024]
    cdef int distinct
    cdef int members[512]
    cdef int counts[512]

    cdef void clear(self) noexcept nogil
    cdef void embed(self, const unsigned char* text, Py_ssize_t length, bint is_query) noexcept nogil
    cdef void pool(self, WordVectors words, const int* ids, Py_ssize_t count, bint is_query) noexcept nogil
    cdef void blend(self, TextVector other, float weight) noexcept nogil
    cdef void _gather(self, WordVectors words, const int* ids, Py_ssize_t count) noexcept nogil
    cdef void _quantise(self) noexcept nogil
