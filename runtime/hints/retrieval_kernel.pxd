cimport cython
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.features_kernel cimport Features
from runtime.hints.query_kernel cimport QueryTerms
from runtime.hints.searcher_kernel cimport BatchSearcher
from runtime.hints.structs cimport FEATURE_COUNT, Candidate, Request
from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.top_kernel cimport TopK

cdef Py_ssize_t BY_WORDS, BY_WORDS_ALONE, BY_SIGNS, BY_MEANING, FINALISTS, MAX_RUNS
cdef double BM25_SHARE
cdef float ENOUGH_COVERAGE

cdef class Retrieval(BatchSearcher):
    cdef object lexicon
    cdef Documents documents
    cdef QueryTerms query
    cdef Features features
    cdef double[FEATURE_COUNT] coefficients
    cdef double floor
    cdef TopK by_words, by_name, by_meaning, finalists, runs
    cdef Records candidates, run
    cdef int[::1] nearest
    cdef float[::1] cosines
    cdef unsigned char[::1] considered

    cdef int read(self, object query, Request* request) except -1
    @cython.locals(kept=Py_ssize_t)
    cdef int _read_words(self, bytes words, float weight, bint is_literal) except -1
    cdef list holding(self, object phrase, const unsigned char* allowed)
    cdef list sharing(self, object text, Py_ssize_t size, const unsigned char* allowed, Py_ssize_t most, Py_ssize_t budget)
    cdef int* _stems(self, object text) except NULL
    cdef int _rarest(self, const int* run, Py_ssize_t size) noexcept
    cdef int _collect(self, const int* run, Py_ssize_t size, const unsigned char* allowed, Py_ssize_t most, list found) except -1
    cdef int reserve(self, Py_ssize_t limit) except -1
    cdef int begin(self, Request* request) except -1 nogil
    cdef double score(self, int slot) noexcept nogil
    cdef int find(self, Py_ssize_t limit, const unsigned char* allowed) except -1 nogil
    cdef void _select_by_name(self, Py_ssize_t limit, const unsigned char* allowed) noexcept nogil
    cdef int _select_by_meaning(self, Py_ssize_t limit, const unsigned char* allowed) except -1 nogil
    cdef void _consider(self, TopK candidates) noexcept nogil
    cdef bint _shows_evidence(self) noexcept nogil
    cdef Candidate* _candidate(self, Py_ssize_t number) noexcept nogil
    cdef double _weigh(self) noexcept nogil
