cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport LabelQuery
from runtime.labels.structs cimport Accumulator, Step

cdef int MAX_STEPS, MAX_LETTERS, PLACE_BITS, PLACE, NEVER, MIN_CONTRACTED, MIN_CLIPPED, SMALL_WORD
cdef int BASE, LOOSE, BASE_WITHOUT_VOWELS, SKIPPED_WORD, SKIPPED_SMALL_WORD, LATE_START, CONTRACTION, SKIPPED_CONSONANT, STRAY_LETTER
cdef unsigned long long ONE

@cython.final
cdef class Abbreviation:
    cdef LabelQuery query
    cdef Records steps, names
    cdef int[::1] table
    cdef unsigned long long[::1] steps_of
    cdef bint may_contract

    @cython.locals(initial=int)
    cdef bint read(self, bint may_contract) noexcept nogil
    cdef Step* step(self, int number) noexcept nogil
    @cython.locals(passing=cython.ulonglong[8])
    cdef int* sift(self, InvertedIndex index) except NULL nogil
    cdef Accumulator align(self, unsigned int* codes, int count) noexcept nogil
    cdef int _numeronym(self, int word) noexcept nogil
    @cython.locals(is_joined=cython.bint, may_jump=cython.bint, may_land=cython.bint)
    cdef int _advance(self, int number, unsigned int* codes, int count) noexcept nogil
    @cython.locals(is_start=cython.bint, follows=cython.bint, is_new_word=cython.bint, vowels=cython.bint, is_plural=cython.bint)
    cdef Accumulator _describe(self, unsigned int* codes, int cost) noexcept nogil

@cython.locals(left=cython.ulonglong[4], lane=Py_ssize_t)
cdef void _sift_block(unsigned long long* traits, Py_ssize_t lanes, Step* steps, int count, unsigned long long* passing) noexcept nogil
cdef bint _may_cut(unsigned int code, bint is_initial) noexcept nogil
