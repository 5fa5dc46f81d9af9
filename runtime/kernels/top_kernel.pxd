cimport cython

@cython.final
cdef class TopK:
    cdef Py_ssize_t size, limit
    cdef double floor
    cdef double[::1] scores
    cdef long long[::1] keys

    cdef int reserve(self, Py_ssize_t limit) except -1
    cdef void reset(self, Py_ssize_t limit, double floor) noexcept nogil
    cdef void offer(self, double score, long long place, int slot) noexcept nogil
    cdef void sort(self) noexcept nogil
    cdef int slot(self, Py_ssize_t index) noexcept nogil
    cdef void _sink(self, Py_ssize_t index, Py_ssize_t size, double score, long long key) noexcept nogil

cdef int _worse(double score, long long key, double other_score, long long other_key) noexcept nogil
