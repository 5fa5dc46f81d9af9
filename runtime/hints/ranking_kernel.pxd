cimport cython
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.retrieval_kernel cimport Retrieval

@cython.final
cdef class RankerEngine:
    cdef object ranker, lexicon
    cdef Documents documents
    cdef unsigned char[::1] present
    cdef list idle

    cpdef void discard(self, int slot) noexcept
    cpdef list top(self, list queries, Py_ssize_t limit, object mask)
    @cython.locals(scores=cython.double[::1], chosen=cython.int[::1])
    cpdef object scores(self, object query, object slots=*)
    @cython.locals(rows=cython.float[::1])
    cpdef object features(self, object query, const int[::1] slots)
    cpdef list holding(self, object phrase, object mask)
    cpdef list sharing(self, object text, Py_ssize_t size, object mask, Py_ssize_t most, Py_ssize_t budget)
    @cython.locals(identifier=int, slot=int)
    cpdef list declaring(self, object name, object mask)
    cpdef Retrieval ask(self, object query)
    cdef Retrieval _retrieval(self)
    cdef const unsigned char* _allowed(self, object mask) except? NULL
    cdef int _admit(self, Py_ssize_t first_slot) except -1
