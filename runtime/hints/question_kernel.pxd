cimport cython

from runtime.encoder.text_kernel cimport TextVector
from runtime.hints.bm25_kernel cimport Tally
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.portraits_kernel cimport Portrait
from runtime.hints.trigrams_kernel cimport TrigramBag


cdef enum:
    MAX_WORDS = 32


cdef struct Asked:
    int stem
    float share
    unsigned long long followers


@cython.final
cdef class Question:
    cdef Documents documents
    cdef Tally tally
    cdef TextVector vector
    cdef TrigramBag trigrams
    cdef unsigned char[::1] asked_as
    cdef Asked words[33]
    cdef Portrait portraits[32]
    cdef int size
    cdef int pairs
    cdef double total_weight
    cdef int[::1] identifiers
    cdef int identifier_count
    cdef bint is_one_identifier
    cdef bint has_subject
    cdef bint starts_upper

    cdef int read(self, object query) except -1
    cdef int _keep(self, list tokens, list stems, dict weights) except -1
    cdef int _read_identifiers(self, object query) except -1
    cdef double _learned_weight(self, Py_ssize_t token) noexcept
    cdef double _burstiness(self, int stem) noexcept
