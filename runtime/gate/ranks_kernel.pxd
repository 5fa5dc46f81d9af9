cimport cython
from runtime.kernels.top_kernel cimport TopK

@cython.final
cdef class Ranks:
    cdef const double[::1] scores
    cdef const int[::1] places
    cdef object mask
    cdef const unsigned char* allowed

    cpdef bint shows(self, Py_ssize_t slot) noexcept nogil
    cpdef list top(self, Py_ssize_t limit)
    @cython.locals(slot=Py_ssize_t, between=cython.int[::1])
    cpdef dict ranks(self, set slots)
    @cython.locals(is_earlier=bint)
    cdef Py_ssize_t _ahead_of(self, Py_ssize_t slot, TopK top) noexcept nogil
