cimport cython
from runtime.kernels.growth_kernel cimport Records

cdef int MAX_BYTES

@cython.locals(number=cython.uint, previous=cython.uint, size=Py_ssize_t)
cdef int write_varints(Records packed, const int* numbers, Py_ssize_t count, bint as_gaps) except -1
@cython.locals(number=cython.uint, previous=cython.uint, byte=cython.uint, shift=int)
cdef Py_ssize_t read_varints(
    Records packed, Py_ssize_t place, int* numbers, Py_ssize_t count, bint as_gaps, unsigned int most
) noexcept nogil
