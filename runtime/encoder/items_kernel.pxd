cimport cython
from runtime.encoder.text_kernel cimport TextVector

cdef float WEAK_COLUMN

@cython.final
cdef class ItemVectors:
    cdef readonly Py_ssize_t size
    cdef int width
    cdef signed char[::1] codes
    cdef float[::1] steps
    cdef unsigned long long[::1] signs

    @cython.locals(slots=cython.int[::1], cosines=cython.float[::1])
    cpdef list search(self, TextVector query, Py_ssize_t limit, const unsigned char[::1] allowed, const int[::1] places)
    cpdef int resize(self, Py_ssize_t size) except -1
    cpdef void put(self, Py_ssize_t slot, TextVector vector) noexcept nogil
    cdef void expect(self, Py_ssize_t slot) noexcept nogil
    @cython.locals(product=int)
    cpdef float cosine(self, Py_ssize_t slot, TextVector query) noexcept nogil
    cdef Py_ssize_t nearest(
        self, TextVector query, const unsigned char* allowed, const int* places, Py_ssize_t limit, int* slots, float* cosines
    ) except -1 nogil
