cimport cython
from runtime.hints.postings_kernel cimport Postings
from runtime.kernels.top_kernel cimport TopK

cdef Py_ssize_t COMMON_ONE_IN
cdef object _new_tuple

@cython.final
cdef class Column:
    cdef double[::1] scores

@cython.final
cdef class Bm25:
    cdef Postings postings
    cdef int[::1] places
    cdef double[::1] norms
    cdef dict columns
    cdef long long version

    @cython.locals(average=double)
    cdef int refresh(self) except -1
    @cython.locals(column=Column)
    cdef size_t column(self, int term) except? 0
    cdef void add_term(self, int term, double weight, double* scores) noexcept nogil

@cython.final
cdef class Accumulator:
    cdef Bm25 bm25
    cdef TopK top
    cdef double[::1] scores, weights
    cdef int[::1] terms
    cdef unsigned long long[::1] columns
    cdef Py_ssize_t size

    cdef int begin(self, Py_ssize_t terms) except -1
    cdef int ask(self, int term, double weight) except -1
    cdef void score(self) noexcept nogil
    @cython.locals(contenders=cython.ulonglong, enters=cython.ulonglong)
    cdef void select(self, Py_ssize_t limit, const unsigned char* allowed) noexcept nogil

cdef dict scored(TopK top)
cpdef list hits(dict found, list ids)
cdef const unsigned char* mask_pointer(object mask) except? NULL
