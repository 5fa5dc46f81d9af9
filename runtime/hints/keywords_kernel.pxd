cimport cython
from runtime.hints.bm25_kernel cimport Bm25
from runtime.hints.postings_kernel cimport Postings
from runtime.hints.searcher_kernel cimport BatchSearcher
from runtime.hints.structs cimport Request, Token
from runtime.kernels.corpus_kernel cimport Corpus
from runtime.text.normaliser_kernel cimport Normaliser

@cython.final
cdef class KeywordEngine:
    cdef Normaliser tokenise
    cdef Corpus texts
    cdef Postings postings
    cdef Bm25 bm25
    cdef int[::1] identity
    cdef list idle

    cpdef list top(self, list queries, Py_ssize_t limit, object mask)
    cdef int find(self, const unsigned char* token, Py_ssize_t length) except -2
    cdef KeywordSearcher _searcher(self)
    cdef int[::1] _terms(self)

cdef class KeywordSearcher(BatchSearcher):
    cdef Normaliser tokenise

    cdef int read(self, object query, Request* request) except -1
    cdef int begin(self, Request* request) except -1 nogil
    cdef int find(self, Py_ssize_t limit, const unsigned char* allowed) except -1 nogil

cdef int _compare(const void* first, const void* second) noexcept nogil
