cimport cython


@cython.final
cdef class Pile:
    cdef char* data
    cdef Py_ssize_t size
    cdef Py_ssize_t capacity
    cdef Py_ssize_t item_bytes

    cdef void* room(self, Py_ssize_t count) except NULL nogil
    cdef void* push(self, Py_ssize_t count) except NULL nogil
