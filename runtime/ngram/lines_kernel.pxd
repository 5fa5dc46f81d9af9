cimport cython

from runtime.kernels.vocabulary_kernel cimport Vocabulary

@cython.final
cdef class Lines:
    cdef bytes text
    cdef const unsigned char* letters
    cdef int size
    cdef int[::1] starts
    cdef Vocabulary words

    cpdef str line(self, int place)
    @cython.locals(letters=cython.p_const_uchar)
    cdef int _bisect(self, bytes key) noexcept

cpdef tuple most_counted(const float[::1] counts, int start, int stop, int limit)
