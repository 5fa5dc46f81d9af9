cimport cython

from runtime.encoder.text_kernel cimport TextVector


@cython.final
cdef class ItemVectors:
    cdef readonly Py_ssize_t size
    cdef int width
    cdef int sign_words
    cdef signed char[::1] codes
    cdef float[::1] steps
    cdef unsigned long long[::1] signs

    cpdef int resize(self, Py_ssize_t size) except -1
    cdef void put(self, Py_ssize_t slot, TextVector vector) noexcept nogil
    cdef float cosine(self, Py_ssize_t slot, TextVector query) noexcept nogil
    cdef Py_ssize_t nearest(self, TextVector query, const unsigned char* allowed, const int* places, Py_ssize_t limit, int* slots, float* cosines) noexcept nogil
    cdef Py_ssize_t _scan(self, TextVector query, const unsigned char* allowed, const int* places, Py_ssize_t limit, int* slots, float* distances) noexcept nogil
    cdef void _index(self, Py_ssize_t slot) noexcept nogil
