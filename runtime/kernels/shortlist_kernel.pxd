cimport cython
from runtime.kernels.growth_kernel cimport Records

cdef Py_ssize_t LANES

@cython.final
cdef class Shortlist:
    cdef Records records
    cdef int* keys
    cdef int* slots
    cdef Py_ssize_t count, size

    cdef int begin(self, Py_ssize_t count) except -1 nogil
    @cython.locals(bits=cython.uint, passes=cython.uint, i=int)
    cdef void select(self, Py_ssize_t wanted, const unsigned char* allowed) noexcept nogil
    cdef int _bound(self, Py_ssize_t wanted) noexcept nogil

@cython.locals(low=int, high=int, middle=int, above=int)
cdef int kth_largest(const int* keys, Py_ssize_t count, Py_ssize_t k, Py_ssize_t slack) noexcept nogil
