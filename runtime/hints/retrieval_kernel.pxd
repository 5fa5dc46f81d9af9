cimport cython
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.features_kernel cimport Features
from runtime.hints.query_kernel cimport Query
from runtime.hints.structs cimport FEATURE_COUNT
from runtime.kernels.top_kernel cimport TopK

cdef Py_ssize_t BY_WORDS, BY_SIGNS, BY_MEANING, FINALISTS
cdef double BM25_SHARE
cdef float ENOUGH_COVERAGE

@cython.final
cdef class Retrieval:
    cdef Documents documents
    cdef Query query
    cdef Features features
    cdef double[FEATURE_COUNT] coefficients
    cdef double floor
    cdef TopK by_name, by_meaning, finalists, results
    cdef int[::1] nearest
    cdef float[::1] cosines
    cdef unsigned char[::1] considered

    cdef int reserve(self, Py_ssize_t limit) except -1
    cdef void begin(self) noexcept nogil
    cdef double score(self, int slot) noexcept nogil
    cdef void find(self, Py_ssize_t limit, const unsigned char* allowed) noexcept nogil
    cdef void _select_by_name(self, Py_ssize_t limit, const unsigned char* allowed) noexcept nogil
    cdef void _select_by_meaning(self, Py_ssize_t limit, const unsigned char* allowed) noexcept nogil
    cdef void _consider(self, TopK candidates) noexcept nogil
    cdef bint _shows_evidence(self) noexcept nogil
    cdef void _unmark(self, TopK candidates) noexcept nogil
    cdef double _weigh(self) noexcept nogil
