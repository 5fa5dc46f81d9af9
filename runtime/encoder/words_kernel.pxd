cimport cython
from runtime.encoder.structs cimport Word
from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.vocabulary_kernel cimport Vocabulary

cdef float WEIGHT_STEP
cdef unsigned long long ONE
cdef signed char TRITS[2048]

@cython.final
cdef class Rows:
    cdef int count, width
    cdef bint ternary
    cdef Py_ssize_t row_bytes
    cdef const unsigned char[::1] packed, scales

    cdef void expect(self, Py_ssize_t row) noexcept nogil
    cdef void unpack(self, Py_ssize_t row, signed char* codes) noexcept nogil

@cython.final
cdef class WordTable:
    cdef readonly int width
    cdef int meaning_width, sketch_width
    cdef Rows words, grams
    cdef const unsigned int[::1] hashes
    cdef int[::1] first_rows
    cdef unsigned long long[::1] sieve
    cdef const unsigned char[::1] document_weights, query_weights, positions, repeats
    cdef float word_step, gram_norm, unknown_document_weight, unknown_query_weight

    @cython.locals(row=int)
    cdef int find(self, unsigned int code) noexcept nogil
    cdef void expect_find(self, unsigned int code) noexcept nogil
    cdef void expect(self, const unsigned char* text, Py_ssize_t length) noexcept nogil
    @cython.locals(meaning_norm=float)
    cdef void describe(self, const unsigned char* text, Py_ssize_t length, Word* word, signed char* codes) noexcept nogil
    @cython.locals(buckets=cython.int[64], sums=cython.int[1024], scale=short, peak=int, factor=float)
    cdef void _sum_grams(self, const unsigned char* text, Py_ssize_t length, signed char* codes) noexcept nogil

@cython.final
cdef class WordVectors:
    cdef readonly WordTable table
    cdef readonly int size
    cdef Records records

    cdef int reserve(self, Py_ssize_t size) except -1 nogil
    cdef int catch_up(self, Vocabulary vocabulary) except -1 nogil
    cdef void append(self, const unsigned char* text, Py_ssize_t length) noexcept nogil
    cdef void expect(self, const int* ids, Py_ssize_t count) noexcept nogil
    cdef Word* word(self, int index) noexcept nogil
    cdef signed char* codes(self, int index) noexcept nogil
    cpdef float similarity(self, int index, WordVectors others, int other) noexcept nogil

cdef unsigned long long _sieve_bits(unsigned int code) noexcept nogil
@cython.locals(total=int)
cdef int dot(const signed char* left, const signed char* right, Py_ssize_t width) noexcept nogil
