cimport cython


cdef enum:
    BUCKET_BITS = 12
    ROOM = 2048


@cython.final
cdef class TrigramBag:
    cdef float weights[1 << BUCKET_BITS]
    cdef unsigned short touched[ROOM]
    cdef int size
    cdef float squares

    cdef void clear(self) noexcept nogil
    cdef void add(self, const unsigned char* word, Py_ssize_t length, float weight) noexcept nogil
    cdef float drain_against(self, TrigramBag other) noexcept nogil
