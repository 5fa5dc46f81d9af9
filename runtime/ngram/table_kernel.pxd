cimport cython

from runtime.ngram.structs cimport Contexts, Gram


@cython.final
cdef class Table:
    cdef unsigned char[::1] memory
    cdef Gram* grams
    cdef readonly int size
    cdef int[::1] block_starts
    cdef unsigned long long[::1] wide_tallies
    cdef unsigned long long tallies[256]

    cdef bint _unpack(self, const unsigned char* pairs) noexcept nogil
    cdef bint _index(self) noexcept nogil
    cdef int _first(self, int entry) noexcept nogil
    cdef unsigned long long _tally(self, int first, int degree) noexcept nogil
    cdef void start(self, Contexts* contexts) noexcept nogil
    cdef void describe(self, Contexts* contexts) noexcept nogil
    cdef void advance(self, Contexts* contexts, unsigned char byte, Contexts* following) noexcept nogil
