cimport cython
from runtime.hints.bm25_kernel cimport Accumulator
from runtime.hints.structs cimport Found, Request, Token
from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.top_kernel cimport TopK

cdef class BatchSearcher:
    cdef Accumulator bm25
    cdef TopK results
    cdef Records tokens, requests, found
    cdef list texts
    cdef Py_ssize_t least_work

    @cython.locals(start=Py_ssize_t)
    cdef list top(self, list queries, Py_ssize_t limit, const unsigned char* allowed)
    cdef int load(self, object query) except -1
    cdef int forget(self) except -1
    cdef int _read_all(self, list queries) except -1
    cdef int _find_all(self, Py_ssize_t limit, const unsigned char* allowed) except -1 nogil
    cdef Token* tokens_of(self, Request* request) noexcept nogil
    @cython.locals(letters=cython.p_const_uchar, start=Py_ssize_t, end=Py_ssize_t, count=Py_ssize_t)
    cdef Token* split(self, bytes text, float weight) except NULL

    cdef int read(self, object query, Request* request) except -1
    cdef int reserve(self, Py_ssize_t limit) except -1
    cdef int begin(self, Request* request) except -1 nogil
    cdef int find(self, Py_ssize_t limit, const unsigned char* allowed) except -1 nogil
