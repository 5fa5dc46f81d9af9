cimport cython

from runtime.hints.postings_kernel cimport Postings
from runtime.kernels.top_kernel cimport TopK


@cython.final
cdef class Bm25:
    cdef Postings postings
    cdef int[::1] places
    cdef double[::1] norms
    cdef dict columns
    cdef long long version

    cdef int refresh(self) except -1
    cdef size_t column(self, int term) except? 0
    cdef void add_term(self, int term, double weight, double* scores) noexcept nogil


@cython.final
cdef class Tally:
    cdef Bm25 bm25
    cdef double[::1] scores
    cdef int[::1] terms
    cdef double[::1] weights
    cdef size_t[::1] columns
    cdef Py_ssize_t size
    cdef TopK top

    cdef int begin(self, Py_ssize_t terms) except -1
    cdef int ask(self, int term, double weight) except -1
    cdef void score(self) noexcept nogil
    cdef void select(self, Py_ssize_t limit, const unsigned char* allowed) noexcept nogil


cdef list hits(TopK top, list ids)
cdef const unsigned char* mask_pointer(object mask) except *
