cimport cython
from runtime.encoder.text_kernel cimport TextVector
from runtime.hints.bm25_kernel cimport Accumulator
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.structs cimport QUERY_WORDS, Fingerprint, QueryWord
from runtime.hints.trigrams_kernel cimport TrigramBag
from runtime.kernels.growth_kernel cimport Records

cdef double PRIOR_MENTIONS, PRIOR_DOCUMENTS, MAX_MENTIONS, DAMPING

@cython.final
cdef class Query:
    cdef Documents documents
    cdef Accumulator bm25
    cdef TextVector vector
    cdef TrigramBag trigrams
    cdef Records word_records, fingerprint_records
    cdef QueryWord* words
    cdef Fingerprint* fingerprints
    cdef unsigned char[::1] asked_as
    cdef int[QUERY_WORDS] identifiers
    cdef int size, pairs, identifier_count
    cdef double total_weight
    cdef bint is_one_identifier, has_subject, starts_upper

    @cython.locals(text=bytes, token=bytes, place=Py_ssize_t)
    cdef int read(self, str query) except -1
    @cython.locals(token=bytes, i=int, stem=int, follower=cython.ulonglong)
    cdef int _keep(self, list tokens, list stems, dict weights) except -1
    cdef int _read_identifiers(self, str query) except -1
    cdef double _learned_weight(self, Py_ssize_t token) noexcept
    cdef double _burstiness(self, int stem) noexcept
