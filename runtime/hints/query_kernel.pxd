cimport cython
from runtime.encoder.text_kernel cimport TextVector
from runtime.hints.bm25_kernel cimport Accumulator
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.structs cimport Fingerprint, Fingerprints, QueryTerm, QueryWord, Request, Token
from runtime.hints.trigrams_kernel cimport TrigramBag
from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.top_kernel cimport TopK

cdef double PRIOR_MENTIONS, PRIOR_DOCUMENTS, MAX_MENTIONS, DAMPING
cdef unsigned long long MIXER

@cython.final
cdef class QueryTerms:
    cdef Documents documents
    cdef Accumulator bm25
    cdef TextVector vector
    cdef TrigramBag trigrams
    cdef TopK heaviest
    cdef Records term_records, table, word_records, fingerprint_records
    cdef QueryTerm* terms
    cdef QueryWord* words
    cdef Fingerprints* fingerprints
    cdef const Token* identifiers
    cdef unsigned char[::1] asked_as
    cdef float[::1] emphasis
    cdef int size, pairs, identifier_count
    cdef double total_weight
    cdef bint is_one_identifier, has_subject, starts_upper

    cdef int read(self, const Token* tokens, const Request* request) except -1 nogil
    @cython.locals(key=cython.longlong, meaning=int)
    cdef int* _group(self, const Token* tokens, Py_ssize_t count) except NULL nogil
    cdef void _weigh(self, const Token* tokens) noexcept nogil
    cdef void _keep_heaviest(self, const Token* tokens) noexcept nogil
    cdef double _learned_weight(self, int meaning) noexcept nogil
    cdef double _burstiness(self, int stem) noexcept nogil
