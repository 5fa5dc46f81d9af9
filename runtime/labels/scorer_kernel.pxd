cimport cython

from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.features cimport LetterFeatures, MeaningFeatures
from runtime.labels.features_kernel cimport FeatureReader
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport LabelQuery
from runtime.labels.structs cimport Accumulator, LetterScore, Name

cdef int PLACE_BITS, LIKELY_TYPO, TWO_TYPOS, THREE_TYPOS, MIN_SURE_INFIX
cdef double DIRECT, BAND, LONGER_NUMBER, TYPO_SPREAD, FOOT, KNEE

@cython.final
cdef class Scorer:
    cdef InvertedIndex index
    cdef LabelQuery query
    cdef Accumulators found
    cdef FeatureReader features
    cdef float[::1] of_letters, with_meaning

    @cython.locals(is_first_found=cython.bint)
    cdef LetterScore by_letters(self, int slot) noexcept nogil
    cdef bint has_direct(self) noexcept nogil
    cdef double letters_score(self, LetterFeatures* letters) noexcept nogil
    cdef double by_meaning(self, LetterFeatures* letters, MeaningFeatures* meaning) noexcept nogil
    @cython.locals(is_copy=cython.bint)
    cdef LetterScore _score_name(self, int number) noexcept nogil
    @cython.locals(penalty=double)
    cdef double _direct_score(self, Accumulator* held, Name* name, int kind, bint is_copy) noexcept nogil
    cdef bint _is_doubtful(self, Accumulator* held) noexcept nogil
    cdef bint _corrects_real_words(self, Accumulator* held) noexcept nogil
    cdef bint _needs_support(self, Accumulator* held) noexcept nogil

cdef double bounded(double total) noexcept nogil
cdef double _dot(const float* coefficients, const void* features, int count) noexcept nogil
cdef int _kind(Accumulator* held, Name* name) noexcept nogil
cdef double _squashed(double value, double half) noexcept nogil
