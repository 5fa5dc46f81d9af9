cimport cython

from runtime.ngram.structs cimport ORDER, Contexts, Node


@cython.final
cdef class OnlineCache:
    cdef unsigned char[::1] memory
    cdef Node* nodes
    cdef unsigned long long[::1] index
    cdef int indexed
    cdef int capacity
    cdef int size
    cdef int depth
    cdef int path[ORDER]

    cdef void clear(self) noexcept nogil
    cdef void rewind(self) noexcept nogil
    cdef bint is_full(self) noexcept nogil
    cdef void describe(self, Contexts* contexts) noexcept nogil
    cdef void find(self, unsigned char byte, int* found) noexcept nogil
    cdef void expect(self, unsigned char byte) noexcept nogil
    cdef unsigned long long _slot(self, unsigned long long key) noexcept nogil
    cdef int _new_node(self, unsigned char byte, int sibling) noexcept nogil
    cdef void change(self, const int* found, int step) noexcept nogil
    cdef void advance(self, const int* found) noexcept nogil
