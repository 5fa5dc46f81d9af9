cimport cython
from runtime.hints.postings_kernel cimport Postings
from runtime.hints.structs cimport Token
from runtime.kernels.shortlist_kernel cimport Shortlist
from runtime.kernels.top_kernel cimport TopK

cdef Py_ssize_t COMMON_ONE_IN, LEAST_COMMON
cdef object _new_tuple, _HIT

@cython.final
cdef class Column:
    cdef double[::1] scores

@cython.final
cdef class Bm25:
    cdef Postings postings
    cdef int[::1] places
    cdef double[::1] norms
    cdef dict columns
    cdef unsigned long long[::1] column_of
    cdef long long version

    @cython.locals(average=double, term=int)
    cdef int refresh(self) except -1
    @cython.locals(column=Column)
    cdef int prepare(self, int term) except -1
    cdef const double* column(self, int term) noexcept nogil
    cdef void add_term(self, int term, double weight, double* scores) noexcept nogil

@cython.final
cdef class Accumulator:
    cdef Bm25 index
    cdef Shortlist shortlist
    cdef double[::1] scores, weights
    cdef int[::1] terms
    cdef Py_ssize_t size

    cdef int prepare(self, const Token* tokens, Py_ssize_t count) except -1
    cdef void clear(self) noexcept nogil
    cdef void add(self, int term, double weight) noexcept nogil
    @cython.locals(bits=cython.longlong)
    cdef int select(self, TopK top, Py_ssize_t limit, const unsigned char* allowed) except -1 nogil

@cython.locals(slot=Py_ssize_t)
cpdef list hits(dict found, list ids)
