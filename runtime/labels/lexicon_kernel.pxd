cimport cython

from runtime.kernels.vocabulary_kernel cimport Vocabulary
from runtime.labels.layout cimport Piece, Posting, Run, Term
from runtime.labels.pile_kernel cimport Pile


@cython.final
cdef class Lexicon:
    cdef Vocabulary vocabulary
    cdef Pile terms
    cdef Pile postings
    cdef Pile grid
    cdef Py_ssize_t row_lanes

    cdef int post(self, unsigned int* codes, int length, int field, Posting posting) except -1
    cdef int sieve(self, Piece* piece, int skipped, Pile candidates) except -1 nogil
    cdef int sieve_loosely(self, Piece* piece, int reach, int misses, Pile candidates) except -1 nogil
    cdef inline unsigned long long* _row(self, unsigned int code, int position) noexcept nogil
    cdef int _widen_grid(self) except -1
    cdef int _add_term(self, unsigned int* codes, int length) except -1
    cdef int _append(self, Run* run, Posting posting) except -1
