cimport cython

from runtime.ngram.structs cimport ORDER, Contexts, Node


@cython.final
cdef class OnlineCache:
    cdef unsigned char[::1] memory
    cdef Node* nodes
    cdef int[::1] shortcuts
    cdef int capacity
    cdef int size
    cdef int depth
    cdef int path[ORDER]

    cdef void clear(self) noexcept nogil
    cdef void rewind(self) noexcept nogil
    cdef bint is_full(self) noexcept nogil
    cdef void describe(self, Contexts* contexts) noexcept nogil
    cdef void find(self, unsigned char byte, int* found) noexcept nogil
    cdef int _add_child(self, Node* parent, unsigned char byte) noexcept nogil
    cdef void change(self, const int* found, int step) noexcept nogil
    cdef void advance(self, const int* found) noexcept nogil
