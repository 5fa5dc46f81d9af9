cimport cython

from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.expansion_kernel cimport Expander
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport LabelQuery
from runtime.labels.structs cimport Expansion

cdef int FREQUENT, LARGE, MIN_CONTEXT_PREFIX, MIN_SURE_TYPO, LIKELY_TYPO
cdef unsigned long long ONE

@cython.final
cdef class Matcher:
    cdef Accumulators found
    cdef Expander expander
    cdef InvertedIndex index
    cdef LabelQuery query

    cdef int match_exact(self, int wanted, int visible_count) except -1 nogil
    cdef int match_fuzzy(self, int typos, bint may_contract, int visible_count) except -1 nogil
    @cython.locals(counts=cython.int[32])
    cdef void _find_frequent_words(self, bint is_filtered) noexcept nogil
    cdef int _count_visible(self, Expansion* expansion, int field) noexcept nogil
    cdef bint _is_one_slip_away(self) except -1 nogil
    cdef unsigned int _lost_words(self) noexcept nogil
    @cython.locals(is_misspelt=cython.bint)
    cdef bint _has_likely_typo(self) noexcept nogil
    cdef int _credit_abbreviations(self) except -1 nogil
    @cython.locals(in_name=cython.bint, is_minor=cython.bint)
    cdef int _credit_levels(self, int first, int stop, int field, int stage) except -1 nogil

cdef bint _suits_context(Expansion* expansion) noexcept nogil
