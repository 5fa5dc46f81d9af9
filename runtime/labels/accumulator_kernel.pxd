cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.top_kernel cimport TopK
from runtime.labels.abbreviation_kernel cimport Abbreviation
from runtime.labels.expansion_kernel cimport Expander
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport LabelQuery
from runtime.labels.structs cimport Accumulator, Claim, Expansion, Name, Posting

cdef int GLUED, SEARCH_STEPS, AHEAD
cdef double UNTYPED, FOLDER_LETTER, POPULARITY, ELSEWHERE, UNFINISHED_WORD, LEEWAY
cdef unsigned long long ONE
cdef Accumulator BLANK

@cython.final
cdef class Accumulators:
    cdef InvertedIndex index
    cdef LabelQuery query
    cdef Expander expander
    cdef Abbreviation abbreviation
    cdef const unsigned char* visible
    cdef const double* boosts
    cdef Records accumulators, claims
    cdef int[::1] touched, frequencies
    cdef int touched_count, complete
    cdef bint has_clean_match
    cdef unsigned int known, frequent
    cdef TopK completions

    cdef int prepare(self, const unsigned char* visible, const double* boosts, int wanted) except -1
    cdef void clear(self) noexcept nogil
    cdef Accumulator* of(self, int name) noexcept nogil
    cdef double popularity(self, int slot) noexcept nogil
    cdef double obscurity(self, Name* name, int letters) noexcept nogil
    cdef int fit(self, int flags, int drift, bint is_in_folder) noexcept nogil
    cdef void mark(self, int name, char* is_matched) noexcept
    cdef int credit(self, int number, Expansion* expansion, int field, int stage) except -1 nogil
    @cython.locals(is_start=cython.bint, may_be_elsewhere=cython.bint, offset=int)
    cdef int credit_completions(self, int wanted) except -1 nogil
    @cython.locals(is_no_better=cython.bint)
    cdef void credit_abbreviation(self, int number) noexcept nogil
    cdef inline int _credit_name(self, Name* name, int number, Expansion* expansion, Posting posting, int field) noexcept nogil
    @cython.locals(taking=cython.uint, offset=int, is_part=cython.uint, fit=int, had=int)
    cdef inline void _claim(self, Name* name, Accumulator* held, int number, Expansion* expansion, Posting posting) noexcept nogil

cdef double misfit(int fit) noexcept nogil
cdef void _enter(Accumulator* held, Expansion* expansion, int cost) noexcept nogil
@cython.locals(first=cython.int)
cdef int _first_posting(Posting* postings, int count, int name) noexcept nogil
