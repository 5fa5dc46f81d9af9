cimport cython


@cython.final
cdef class Vocabulary:
    cdef readonly int size
    cdef unsigned char[::1] letters
    cdef int[::1] starts
    cdef unsigned long long[::1] table
    cdef unsigned long long seed

    cdef const unsigned char* letters_of(self, int word) noexcept nogil
    cdef Py_ssize_t length_of(self, int word) noexcept nogil
    cdef int find(self, const unsigned char* word, Py_ssize_t length) noexcept nogil
    cdef int intern(self, const unsigned char* word, Py_ssize_t length) except -1
    cdef unsigned int _hash(self, const unsigned char* word, Py_ssize_t length) noexcept nogil
    cdef Py_ssize_t _probe(self, const unsigned char* word, Py_ssize_t length, unsigned int code) noexcept nogil
    cdef int _rehash(self, Py_ssize_t capacity) except -1
