cimport cython

from runtime.kernels.vocabulary_kernel cimport Vocabulary


@cython.final
cdef class Corpus:
    cdef readonly Vocabulary vocabulary
    cdef readonly Py_ssize_t count
    cdef int[::1] words
    cdef long long[::1] starts
    cdef unsigned long long recent_words[4096]
    cdef int recent_ids[4096]

    cdef const int* at(self, Py_ssize_t slot) noexcept nogil
    cdef Py_ssize_t length(self, Py_ssize_t slot) noexcept nogil
    cdef int _append(self, bytes text) except -1
    cdef int _short_word(self, unsigned long long word, Py_ssize_t length) except -1
