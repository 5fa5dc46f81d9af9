cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.vocabulary_kernel cimport Vocabulary
from runtime.labels.grid_kernel cimport BitGrid
from runtime.labels.structs cimport BLOCK, GRID_DEPTH, MAX_TERM, Candidate, Likeness, Piece, Posting, Run, Term

cdef int PLACES, GRAM_BITS, MAX_GRAMS
cdef unsigned int MIXER
cdef unsigned long long ONE, ALL

@cython.final
cdef class TermDictionary:
    cdef Vocabulary vocabulary
    cdef Records terms, postings
    cdef BitGrid grid, grams
    cdef int[::1] holes

    cdef int post(self, unsigned int* codes, int length, int field, Posting posting) except -1
    @cython.locals(sizes=cython.int[::1])
    cdef dict sections(self, str name)
    @cython.locals(sizes=cython.int[::1], total=cython.longlong, room=cython.longlong)
    cdef int restore(self, saved, str name, int names) except -1
    cdef Term* term(self, int number) noexcept nogil
    cdef unsigned int* codes(self, Term* term) noexcept nogil
    cdef Posting* postings_of(self, Run run) noexcept nogil
    cdef unsigned long long* near(self, int letter_class, int position) noexcept nogil
    cdef int _widen(self, Run* run) except -1
    @cython.locals(rows=cython.int[64])
    cdef int _add_term(self, unsigned int* codes, int length) except -1

@cython.final
cdef class TermFilter:
    cdef Records candidates, lanes
    cdef int[MAX_TERM] grams
    cdef unsigned long long* rows[2 * GRID_DEPTH]
    cdef unsigned long long[4 * BLOCK] within

    cdef int narrow(self, TermDictionary terms, Piece* piece, bint is_start) except -1 nogil
    @cython.locals(left=cython.ulonglong)
    cdef Candidate* exactly(self, TermDictionary terms, Piece* piece, int skipped) except NULL nogil
    @cython.locals(found=cython.ulonglong[8], any_wanted=cython.ulonglong, first=Py_ssize_t, lane=Py_ssize_t)
    cdef Candidate* loosely(self, TermDictionary terms, unsigned int* codes, Likeness like) except NULL nogil
    cdef Candidate* _fetched(self, TermDictionary terms) noexcept nogil
    cdef int _list(self, int lane, unsigned long long wanted, unsigned long long close) except -1 nogil

@cython.locals(
    none=cython.ulonglong[8], one=cython.ulonglong[8], two=cython.ulonglong[8], three=cython.ulonglong[8],
    span=Py_ssize_t, lane=Py_ssize_t,
)
cdef void _count_misses(unsigned long long** rows, int letters, Py_ssize_t first, unsigned long long* within) noexcept nogil
@cython.locals(window=cython.uint, count=int)
cdef int _list_grams(unsigned int* codes, int length, bint is_start, int* rows) noexcept nogil
cdef int _gram_row(unsigned int gram) noexcept nogil
