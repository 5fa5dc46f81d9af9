cimport cython

from runtime.encoder.text_kernel cimport TextVector
from runtime.hints.bm25_kernel cimport Tally
from runtime.hints.documents_kernel cimport Documents


cdef enum:
    MAX_WORDS = 32


cdef struct Trigrams:
    unsigned long long low
    unsigned long long high
    float step


cdef struct Asked:
    int stem
    int token
    float share
    unsigned long long followers
    Trigrams trigrams


@cython.final
cdef class Question:
    cdef Documents documents
    cdef Tally tally
    cdef TextVector vector
    cdef unsigned char[::1] asked_as
    cdef Asked words[33]
    cdef int size
    cdef int pairs
    cdef double total_weight
    cdef int[::1] identifiers
    cdef int identifier_count
    cdef bint is_one_identifier
    cdef bint starts_upper

    cdef int read(self, object query) except -1
    cdef int _keep(self, list tokens, list stems, dict weights) except -1
    cdef int _read_identifiers(self, object query) except -1
    cdef double _importance(self, Py_ssize_t token) noexcept


cdef Trigrams trigrams_of(const unsigned char* word, Py_ssize_t length) noexcept nogil
cdef float shared_trigrams(const Trigrams* left, const Trigrams* right) noexcept nogil
