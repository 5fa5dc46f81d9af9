cimport cython

from runtime.ngram.structs cimport Context, Contexts


@cython.final
cdef class Table:
    cdef const unsigned char[::1] symbols
    cdef const unsigned char[::1] marks
    cdef int[::1] block_starts
    cdef unsigned short[::1] offsets
    cdef unsigned long long[::1] wide_tallies
    cdef unsigned long long tallies[256]

    cdef bint _index(self) noexcept nogil
    cdef int _first(self, int entry) noexcept nogil
    cdef unsigned long long _tally(self, int first, int degree) noexcept nogil
    cdef void start(self, Contexts* contexts) noexcept nogil
    cdef void describe(self, Contexts* contexts) noexcept nogil
    cdef void advance(self, Contexts* contexts, unsigned char byte, Contexts* following) noexcept nogil
