cimport cython

@cython.final
cdef class BitGrid:
    cdef unsigned long long[::1] words
    cdef unsigned long long* bits
    cdef Py_ssize_t rows, lanes, step

    @cython.locals(words=cython.ulonglong[::1])
    cdef unsigned long long* column(self, Py_ssize_t number) except NULL
