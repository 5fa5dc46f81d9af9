cimport cython

from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.features cimport LetterFeatures, MeaningFeatures
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport LabelQuery
from runtime.labels.similarity_kernel cimport Comparer
from runtime.labels.structs cimport ComparedWord, LetterScore

cdef int TELLING, RARE_FREQUENCY, COMMAND_WORDS, MIN_PART, MAX_COMPARED
cdef double LONG_WORD, SHARED_WORD, NEARLY_ALL
cdef unsigned long long ONE

@cython.final
cdef class FeatureReader:
    cdef InvertedIndex index
    cdef LabelQuery query
    cdef Accumulators found
    cdef Comparer comparer
    cdef float[::1] weights
    cdef unsigned int rare_words, unique_words, naming_words

    cdef void prepare(self, int visible_count) noexcept nogil
    cdef LetterFeatures of_letters(self, LetterScore* match) noexcept nogil
    @cython.locals(taken=cython.uint, left=cython.uint, compounds=cython.uint, shortened=cython.uint, unexplained=int)
    cdef void add_resemblances(self, int number, LetterFeatures* out) noexcept nogil
    cdef MeaningFeatures of_meaning(self, int number, LetterFeatures* letters) noexcept nogil
    cdef bint _is_named(self, int number) noexcept nogil
    cdef float share(self, unsigned int words) noexcept nogil
    @cython.locals(is_aligned=cython.bint, own_shared=double)
    cdef void _add_words(self, unsigned int elsewhere, MeaningFeatures* out) noexcept nogil
    cdef void _add_sides(self, int number, MeaningFeatures* out) noexcept nogil
    cdef float _negation_of(self, unsigned int verb) noexcept nogil
    cdef float _switched(self) noexcept nogil
    cdef float _remainder(self) noexcept nogil

cdef double _saturated(double cosine) noexcept nogil
cdef double _sidedness(double negation) noexcept nogil
cdef double _rest_side(ComparedWord* words, int count) noexcept nogil
cdef bint _begins(unsigned int* part, int size, unsigned int* word) noexcept nogil
@cython.locals(vowels=int, is_start=cython.bint)
cdef bint _abbreviates(unsigned int* short_word, int size, unsigned int* word, int length) noexcept nogil
