cimport cython

cdef Py_ssize_t MAX_LETTERS
cdef unsigned long long MIXER

@cython.final
cdef class Vocabulary:
    cdef readonly int size
    cdef unsigned char[::1] letters
    cdef int[::1] starts
    cdef unsigned long long[::1] table
    cdef unsigned long long seed

    cpdef list words(self, int first=*)
    cdef const unsigned char* letters_of(self, int word) noexcept nogil
    cdef Py_ssize_t length_of(self, int word) noexcept nogil
    cdef int find(self, const unsigned char* word, Py_ssize_t length) noexcept nogil
    cdef int intern(self, const unsigned char* word, Py_ssize_t length) except -1 nogil
    @cython.locals(eight=cython.ulonglong)
    cdef unsigned long long _hash(self, const unsigned char* word, Py_ssize_t length) noexcept nogil
    cdef Py_ssize_t _probe(self, const unsigned char* word, Py_ssize_t length, unsigned long long code) noexcept nogil
    cdef bint _is(self, int known, const unsigned char* word, Py_ssize_t length) noexcept nogil
    cdef bint _is_sound(self) noexcept
    @cython.locals(old=cython.ulonglong[::1])
    cdef int _rehash(self, Py_ssize_t capacity) except -1

cdef int _word(unsigned long long entry) noexcept nogil
