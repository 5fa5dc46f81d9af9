cimport cython

from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport Query
from runtime.labels.structs cimport Accumulator, LetterScore, Name

cdef int PLACE_BITS, LIKELY_TYPO, THREE_TYPOS, TELLING
cdef double DIRECT, BAND, KNEE, SQUEEZE, OTHER_NUMBER, UNTYPED
cdef double LONG_WORD, CONTEXT_WORD, ROUGH, LABEL_SHARE, LABEL_IN_QUERY, WORD_EVIDENCE, WORD_BY_WORD

@cython.final
cdef class Scorer:
    cdef InvertedIndex index
    cdef Query query
    cdef Accumulators found
    cdef float[::1] weights
    cdef bint is_well_spelt

    @cython.locals(total=cython.float)
    cdef void prepare(self, int visible_count, bint is_well_spelt) noexcept nogil
    cdef LetterScore by_letters(self, int slot) noexcept nogil
    cdef double blend(self, double evidence, double cosine, double closeness) noexcept nogil
    cdef double suggestion_score(self, int name, double strength) noexcept nogil
    cdef bint has_other_number(self, int name) noexcept nogil
    @cython.locals(is_copy=cython.bint, penalty=cython.double)
    cdef LetterScore _score_name(self, int number, float rarity) noexcept nogil
    cdef bint _is_doubtful(self, Accumulator* held) noexcept nogil
    cdef bint _needs_support(self, Accumulator* held) noexcept nogil
    cdef double _evidence(self, Accumulator* held, double coverage) noexcept nogil

cdef int _kind(Accumulator* held, Name* name, double coverage) noexcept nogil
