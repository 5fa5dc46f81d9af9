cimport cython

from runtime.hints.documents_kernel cimport Documents
from runtime.hints.question_kernel cimport Question
from runtime.hints.trigrams_kernel cimport TrigramBag


cdef enum:
    FEATURE_COUNT = 16


cdef struct Comparison:
    float query_spelt
    float query_meant
    float words_spelt
    float words_meant


@cython.final
cdef class Features:
    cdef Documents documents
    cdef Question question
    cdef TrigramBag trigrams
    cdef int[::1] remembered
    cdef float[::1] likeness
    cdef float values[16]

    cdef void forget(self) noexcept nogil
    cdef void match(self, int slot) noexcept nogil
    cdef void compare(self, int slot) noexcept nogil
    cdef void _match_text(self, int slot) noexcept nogil
    cdef void _match_name(self, int slot) noexcept nogil
    cdef Comparison _compare_words(self, const int* words, Py_ssize_t count, bint is_opening) noexcept nogil
    cdef const float* _likeness(self, int word) noexcept nogil
