cimport cython

from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport Query
from runtime.labels.structs cimport Accumulator, LetterScore, Name, Similarity

cdef int PLACE_BITS, LIKELY_TYPO, THREE_TYPOS, TELLING, FEW_HOLDERS, MAX_NAMING_WORDS
cdef double DIRECT, BAND, LONGER_NUMBER, TYPO_SPREAD, KNEE, OTHER_NUMBER, CERTAIN_POPULARITY, UNCERTAIN_POPULARITY
cdef double LONG_WORD, CONTEXT_WORD, ROUGH, LABEL_SHARE, LABEL_IN_QUERY, CORRECTION, NONWORD_CORRECTION, CORRECTION_EVIDENCE
cdef double WHOLE, ASKED, OWN, REMAINDER, WORD_EVIDENCE, NAMED, OPPOSED, AGREED

@cython.final
cdef class Scorer:
    cdef InvertedIndex index
    cdef Query query
    cdef Accumulators found
    cdef float[::1] weights
    cdef unsigned int rare_words, unique_words

    cdef void prepare(self, int visible_count) noexcept nogil
    @cython.locals(is_first_found=cython.bint)
    cdef LetterScore by_letters(self, int slot) noexcept nogil
    cdef double blend(self, double evidence, Similarity similar) noexcept nogil
    cdef double suggestion_score(self, int slot, LetterScore letters, double strength) noexcept nogil
    cdef bint has_other_number(self, int name) noexcept nogil
    cdef double rare_share(self, int name, bint whole) noexcept nogil
    @cython.locals(is_copy=cython.bint)
    cdef LetterScore _score_name(self, int number) noexcept nogil
    @cython.locals(penalty=double)
    cdef double _direct_score(self, Accumulator* held, Name* name, int kind, bint is_copy) noexcept nogil
    cdef bint _is_named(self, int number) noexcept nogil
    cdef bint _is_doubtful(self, Accumulator* held) noexcept nogil
    cdef bint _needs_support(self, Accumulator* held) noexcept nogil
    cdef double _evidence(self, Accumulator* held, Name* name) noexcept nogil

cdef int _kind(Accumulator* held, Name* name) noexcept nogil
cdef double _squashed(double value, double half) noexcept nogil
