cimport cython
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.retrieval_kernel cimport Retrieval

@cython.final
cdef class RankerEngine:
    cdef object ranker
    cdef Documents documents
    cdef unsigned char[::1] present
    cdef list idle

    cpdef void discard(self, int slot) noexcept
    cpdef dict top(self, str query, Py_ssize_t limit, object mask)
    @cython.locals(scores=cython.double[::1])
    cpdef object scores(self, str query)
    @cython.locals(rows=cython.float[::1])
    cpdef object features(self, str query, const int[::1] slots)
    @cython.locals(retrieval=Retrieval)
    cdef Retrieval ask(self, str query)
    cdef int _admit(self, Py_ssize_t first_slot) except -1
