cimport cython

from runtime.ngram.structs cimport ORDER, Contexts, Node

cdef unsigned long long MULTIPLIER
cdef int MAX_COUNT

@cython.final
cdef class OnlineCache:
    cdef unsigned char[::1] memory
    cdef Node* nodes
    cdef unsigned long long[::1] index
    cdef int indexed, capacity, size, depth
    cdef int[ORDER] path, found

    cdef void clear(self) noexcept nogil
    cdef void rewind(self) noexcept nogil
    cdef bint is_full(self) noexcept nogil
    cdef void describe(self, Contexts* contexts) noexcept nogil
    @cython.locals(key=cython.ulonglong)
    cdef void find(self, unsigned char byte) noexcept nogil
    cdef void expect(self, unsigned char byte) noexcept nogil
    cdef void change(self, int step) noexcept nogil
    cdef void advance(self, Contexts* contexts) noexcept nogil
    cdef Py_ssize_t _slot(self, unsigned long long key) noexcept nogil
    cdef int _new_node(self, unsigned char byte, int sibling) noexcept nogil
