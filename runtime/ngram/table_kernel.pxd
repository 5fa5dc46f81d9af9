cimport cython

from runtime.ngram.structs cimport Contexts, Gram

cdef int LAST_SIBLING, HAS_SUCCESSORS
cdef unsigned long long STATISTICS[256]

@cython.locals(pairs=cython.uchar[::1], symbols=cython.p_const_uchar, marks=cython.p_const_uchar)
cpdef table_memory(trie)

@cython.final
cdef class Table:
    cdef unsigned char[::1] memory
    cdef Gram* grams
    cdef readonly int size
    cdef int[::1] block_starts
    cdef unsigned long long[::1] wide_statistics

    @cython.locals(unsorted=cython.int, least=cython.int)
    cdef bint _unpack(self, const unsigned char* pairs) noexcept nogil
    @cython.locals(starts=cython.int[257], contexts=cython.int, run=cython.int, early=cython.int)
    cdef bint _index(self) noexcept nogil
    cdef int _first(self, int entry) noexcept nogil
    cdef unsigned long long _statistics(self, int first, int degree) noexcept nogil
    cdef void start(self, Contexts* contexts) noexcept nogil
    cdef void describe(self, Contexts* contexts) noexcept nogil
    @cython.locals(entry=cython.int)
    cdef void advance(self, Contexts* contexts, unsigned char byte, Contexts* following) noexcept nogil
