cimport cython
from runtime.hints.bm25_kernel cimport Accumulator, Bm25
from runtime.hints.corpus_kernel cimport Corpus
from runtime.hints.postings_kernel cimport Postings

cdef Py_ssize_t SMALL_CATALOG

@cython.final
cdef class KeywordEngine:
    cdef object tokenise
    cdef Corpus texts
    cdef Postings postings
    cdef Bm25 bm25
    cdef int[::1] identity
    cdef list idle

    cpdef dict top(self, str query, Py_ssize_t limit, object mask)
    cdef list _tokens(self, str query)
    @cython.locals(accumulator=Accumulator, token=bytes)
    cdef Accumulator _ask(self, list tokens)
    cdef object _scores(self, list tokens)
    cdef int[::1] _terms(self)

cdef void _find(Accumulator accumulator, Py_ssize_t limit, const unsigned char* allowed) noexcept nogil
