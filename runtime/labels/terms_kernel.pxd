cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.vocabulary_kernel cimport Vocabulary
from runtime.labels.structs cimport Candidate, Piece, Posting, Run, Term

cdef unsigned long long ONE

@cython.final
cdef class TermDictionary:
    cdef Vocabulary vocabulary
    cdef Records terms, postings
    cdef unsigned long long[::1] grid
    cdef int[::1] holes
    cdef Py_ssize_t row_lanes

    cdef int post(self, unsigned int* codes, int length, int field, Posting posting) except -1
    @cython.locals(sizes=cython.int[::1])
    cdef dict sections(self, str name)
    @cython.locals(sizes=cython.int[::1], total=cython.longlong, room=cython.longlong)
    cdef int restore(self, saved, str name, int names) except -1
    cdef Term* term(self, int number) noexcept nogil
    cdef unsigned int* codes(self, Term* term) noexcept nogil
    cdef Posting* postings_of(self, Run run) noexcept nogil
    cdef unsigned long long* row(self, unsigned int code, int position) noexcept nogil
    cdef int _widen(self, Run* run) except -1
    cdef int _add_term(self, unsigned int* codes, int length) except -1

@cython.final
cdef class TermFilter:
    cdef Records candidates
    cdef unsigned long long[::1] lanes

    @cython.locals(any_left=cython.ulonglong, i=int)
    cdef Candidate* exactly(self, TermDictionary terms, Piece* piece, int skipped) except NULL nogil
    cdef Candidate* loosely(self, TermDictionary terms, unsigned int* codes, int length, int reach, int misses) except NULL nogil
    cdef int _list(self, unsigned long long* wanted, unsigned long long* close, int lanes, int first) except -1 nogil
