cimport cython

from runtime.kernels.vocabulary_kernel cimport Vocabulary
from runtime.labels.layout cimport Piece, Posting, Run, Term
from runtime.labels.pile_kernel cimport Pile


cdef unsigned int alphabet(unsigned int* codes, int length) noexcept nogil


@cython.final
cdef class Lexicon:
    cdef Vocabulary vocabulary
    cdef Pile terms
    cdef Pile postings
    cdef Pile grid

    cdef int post(self, unsigned int* codes, int length, int field, Posting posting) except -1
    cdef int sieve(self, Piece* piece, int skipped, int reach, int misses, Pile candidates) except -1 nogil
    cdef int _add_term(self, unsigned int* codes, int length) except -1
    cdef int _append(self, Run* run, Posting posting) except -1
