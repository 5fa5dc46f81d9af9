cimport cython

from runtime.hints.corpus_kernel cimport Corpus


cdef struct Term:
    long long start
    long long mentions
    int size
    int capacity
    int documents
    int last_slot


@cython.final
cdef class Postings:
    cdef Corpus texts
    cdef Corpus names
    cdef int[::1] term_of
    cdef unsigned char[::1] term_bytes
    cdef Term* terms
    cdef int[::1] slots
    cdef int[::1] counts
    cdef Py_ssize_t used
    cdef Py_ssize_t count
    cdef Py_ssize_t live
    cdef long long total_length
    cdef long long version

    cdef double idf(self, int term) noexcept nogil
    cdef int _hold_terms(self, object buffer) except -1
    cdef Py_ssize_t _tally(self, Corpus corpus, int slot, int change) noexcept
    cdef int _post(self, Corpus corpus, int slot, int weight) except -1
    cdef int _move(self, Term* term) except -1
    cdef int _reserve(self, Py_ssize_t entries) except -1
