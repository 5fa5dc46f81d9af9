cimport cython

cdef unsigned int GOLDEN

@cython.final
cdef class TrigramBag:
    cdef float[::1] weights
    cdef unsigned short[::1] touched
    cdef int size
    cdef float squares

    cdef void clear(self) noexcept nogil
    @cython.locals(window=cython.uint, squares=float)
    cdef void add(self, const unsigned char* word, Py_ssize_t length, float weight) noexcept nogil
    @cython.locals(product=float)
    cdef float drain_against(self, TrigramBag other) noexcept nogil
