cimport cython

@cython.final
cdef class FieldIndex:
    cdef dict slots

    cpdef int add(self, int slot, tuple fields) except -1
    @cython.locals(bytes_=cython.uchar[::1], slots=cython.int[::1], size=Py_ssize_t)
    cpdef mask(self, tuple conditions, visible)
