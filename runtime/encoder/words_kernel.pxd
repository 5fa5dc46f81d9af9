cimport cython


cdef struct Word:
    unsigned int hash
    int known
    float meaning_step
    float sketch_step
    float norm
    float document_weight
    float query_weight


@cython.final
cdef class Rows:
    cdef int count
    cdef int width
    cdef bint ternary
    cdef Py_ssize_t row_bytes
    cdef const unsigned char[::1] packed
    cdef const unsigned char[::1] scales

    cdef void unpack(self, Py_ssize_t row, signed char* codes) noexcept nogil


@cython.final
cdef class WordTable:
    cdef readonly int width
    cdef int meaning_width
    cdef int sketch_width
    cdef Rows words
    cdef Rows grams
    cdef const unsigned int[::1] hashes
    cdef const unsigned char[::1] document_weights
    cdef const unsigned char[::1] query_weights
    cdef const unsigned char[::1] positions
    cdef const unsigned char[::1] repeats
    cdef float word_step
    cdef float gram_norm
    cdef float unknown_document_weight
    cdef float unknown_query_weight

    cdef int find(self, unsigned int code) noexcept nogil
    cdef void describe(self, const unsigned char* text, Py_ssize_t length, Word* word, signed char* codes) noexcept nogil
    cdef void _sum_grams(self, const unsigned char* text, Py_ssize_t length, signed char* codes) noexcept nogil


@cython.final
cdef class WordVectors:
    cdef readonly WordTable table
    cdef readonly int size
    cdef Py_ssize_t stride
    cdef unsigned char[::1] records

    cdef int reserve(self, Py_ssize_t size) except -1
    cdef void append(self, const unsigned char* text, Py_ssize_t length) noexcept nogil
    cdef Word* word(self, int index) noexcept nogil
    cdef signed char* codes(self, int index) noexcept nogil
    cdef float similarity(self, int index, WordVectors others, int other) noexcept nogil


cdef int dot(const signed char* left, const signed char* right, Py_ssize_t width) noexcept nogil
