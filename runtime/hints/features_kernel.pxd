cimport cython

from runtime.hints.documents_kernel cimport Documents
from runtime.hints.question_kernel cimport Question
from runtime.hints.trigrams_kernel cimport TrigramBag


cdef enum:
    FEATURE_COUNT = 15


@cython.final
cdef class Features:
    cdef Documents documents
    cdef Question question
    cdef TrigramBag trigrams
    cdef int[::1] remembered
    cdef float[::1] likeness
    cdef int row_size
    cdef float values[FEATURE_COUNT]

    cdef void forget(self) noexcept nogil
    cdef void match(self, int slot) noexcept nogil
    cdef void compare(self, int slot) noexcept nogil
    cdef void _match_text(self, int slot) noexcept nogil
    cdef void _match_name(self, int slot) noexcept nogil
    cdef (float, float) _query_in(self, const int* words, Py_ssize_t count, float fading) noexcept nogil
    cdef (float, float) _in_query(self, const int* words, Py_ssize_t count) noexcept nogil
    cdef float _trigram_cosine(self, const int* words, Py_ssize_t count) noexcept nogil
    cdef const float* _likeness(self, int word) noexcept nogil
