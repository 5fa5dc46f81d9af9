cimport cython

ctypedef fused number:
    signed char
    unsigned char
    unsigned short
    int
    unsigned int
    long long
    unsigned long long
    float
    double

cdef number[::1] reserved(number[::1] buffer, Py_ssize_t size)

@cython.final
cdef class Records:
    cdef unsigned char[::1] buffer
    cdef unsigned char* data
    cdef Py_ssize_t size, item_bytes

    cdef void* room(self, Py_ssize_t count) except NULL nogil
    cdef void* push(self, Py_ssize_t count) except NULL nogil
    cdef int _hold(self, object buffer) except -1
