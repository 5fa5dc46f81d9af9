cimport cython
from runtime.kernels.corpus_kernel cimport Corpus
from runtime.hints.structs cimport Term
from runtime.kernels.growth_kernel cimport Records

cdef int NAME_MENTIONS

@cython.final
cdef class Postings:
    cdef Corpus texts, names
    cdef Records term_records
    cdef Term* terms
    cdef int[::1] term_of, slots, counts
    cdef Py_ssize_t used, count, live
    cdef long long total_length, version
    cdef bint is_packed
    cdef Records packed

    cpdef int catch_up(self, int[::1] term_of, Py_ssize_t term_count) except -1
    cpdef void discard(self, int slot) noexcept
    cdef double idf(self, int term) noexcept nogil
    cdef int unpack(self, int term) except -1
    cdef dict _packed_sections(self)
    cdef void _admit(self) noexcept
    @cython.locals(first=int)
    cdef Py_ssize_t _count(self, Corpus corpus, int slot, int change) noexcept
    @cython.locals(first=int)
    cdef int _post(self, Corpus corpus, int slot, int weight) except -1
    cdef int _move(self, Term* term) except -1
    cdef int _reserve(self, Py_ssize_t entries) except -1
