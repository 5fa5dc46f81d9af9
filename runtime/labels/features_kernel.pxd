cimport cython

from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.features cimport LetterFeatures, MeaningFeatures
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport LabelQuery
from runtime.labels.similarity_kernel cimport Comparer
from runtime.labels.structs cimport LetterScore

cdef int TELLING, RARE_FREQUENCY, MAX_NAMING_WORDS
cdef double LONG_WORD, REVERSE

@cython.final
cdef class FeatureReader:
    cdef InvertedIndex index
    cdef LabelQuery query
    cdef Accumulators found
    cdef Comparer comparer
    cdef float[::1] weights
    cdef unsigned int rare_words, unique_words

    cdef void prepare(self, int visible_count) noexcept nogil
    cdef LetterFeatures of_letters(self, LetterScore* match) noexcept nogil
    cdef MeaningFeatures of_meaning(self, int row, LetterFeatures* letters) noexcept nogil
    cdef float share(self, unsigned int words) noexcept nogil
