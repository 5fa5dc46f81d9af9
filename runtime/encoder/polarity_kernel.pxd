cimport cython
from runtime.encoder.words_kernel cimport Rows, WordTable

cdef int WIDTH, MAX_WORDS, COMMAND_WORDS, MIN_PREFIX, MAX_PREFIX
cdef float STEP, NEUTRAL_SQUARE, PREFIX_NEGATION, PREFIX_SHARE

@cython.final
cdef class Polarity:
    cdef WordTable table
    cdef Rows rows
    cdef const float[::1] negation
    cdef float negation_length

    @cython.locals(sums=cython.float[32], sign=float, square=float)
    cdef void read(self, const unsigned char* text, Py_ssize_t size, signed char* out) noexcept nogil
    @cython.locals(ours=cython.schar[32], theirs=cython.schar[32])
    cpdef float agreement_of(self, bytes query, bytes name)
    @cython.locals(sums=cython.float[32])
    cdef float negation_of(self, unsigned int word) noexcept nogil
    cdef unsigned int undone_by(self, const unsigned char* text, Py_ssize_t size) noexcept nogil
    cdef Py_ssize_t _phrase_end(self, const unsigned char* text, Py_ssize_t start, Py_ssize_t size) noexcept nogil
    cdef int _find(self, const unsigned char* text, Py_ssize_t length) noexcept nogil
    @cython.locals(sums=cython.float[32])
    cdef Py_ssize_t _prefix_length(self, const unsigned char* word, Py_ssize_t length) noexcept nogil
    @cython.locals(codes=cython.schar[40], step=float, negation=float)
    cdef float _add(self, int row, float sign, float* sums) noexcept nogil

cdef float agreement(const signed char* query, const signed char* name) noexcept nogil
