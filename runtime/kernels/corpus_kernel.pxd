cimport cython
from runtime.kernels.vocabulary_kernel cimport Vocabulary

cdef unsigned long long ONES, MIXER

@cython.final
cdef class Corpus:
    cdef readonly Vocabulary vocabulary
    cdef readonly Py_ssize_t count
    cdef int[::1] words
    cdef long long[::1] starts
    cdef unsigned long long[::1] recent_words
    cdef int[::1] recent_ids

    cdef const int* at(self, Py_ssize_t slot) noexcept nogil
    cdef Py_ssize_t length(self, Py_ssize_t slot) noexcept nogil
    @cython.locals(eight=cython.ulonglong, start=Py_ssize_t, end=Py_ssize_t)
    cdef int read(self, const unsigned char* letters, Py_ssize_t length, Py_ssize_t most) except -1 nogil
    cdef int _short_word(self, unsigned long long word, Py_ssize_t length) except -1 nogil
