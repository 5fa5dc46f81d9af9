cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.top_kernel cimport TopK
from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.embeddings_kernel cimport Embeddings
from runtime.labels.features cimport LetterFeatures, MeaningFeatures
from runtime.labels.features_kernel cimport FeatureReader
from runtime.labels.meaning_kernel cimport Meaning
from runtime.labels.reader_kernel cimport QueryReader
from runtime.labels.scorer_kernel cimport Scorer
from runtime.labels.structs cimport LetterScore, Outcome

cdef int PAGE, GROWTH, NOMINEES, SIFTED, MAX_ROWS_EACH, SMALL_MENU, USUAL_MENU, SHORT_LIST
cdef double CUTOFF_WITHOUT_MODEL, FOLLOWING, AFTER_DIRECT, RARE_SHARE, SHARED
cdef unsigned char LISTED, NOMINATED

@cython.final
cdef class LabelRanking:
    cdef QueryReader reader
    cdef Scorer scorer
    cdef FeatureReader features
    cdef Accumulators found
    cdef Embeddings embeddings
    cdef Meaning meaning
    cdef LetterFeatures letter_features
    cdef MeaningFeatures meaning_features
    cdef TopK best
    cdef Records listed, nominees, outcomes, near_rows, near_cosines, visible_rows
    cdef unsigned char[::1] states
    cdef double cutoff, following
    cdef bint is_calibrated, is_answered, uses_meaning, cuts_cosines

    @cython.locals(quota=Py_ssize_t, count=int)
    cdef int rank(self, int limit, cutoff, bint needs_meaning) except -1
    cdef Outcome* hit(self, int place) noexcept nogil
    cdef int nominee(self, int number) noexcept nogil
    cdef int promote(self, int slot) except -1
    cdef double default_cutoff(self) except? -2
    cdef double cosine(self, int slot) noexcept nogil
    @cython.locals(best=double, total=double, is_evident=cython.bint, is_near=cython.bint)
    cdef Outcome outcome(self, int slot, LetterScore letters) noexcept nogil
    cdef int _nominate_by_letters(self, int count, unsigned int needed) except -1 nogil
    @cython.locals(visible=cython.p_const_uchar, sifted=int)
    cdef int _nominate_by_meaning(self, int count) except -1 nogil
    cdef int _nominate_best(self) except -1 nogil
    cdef int _nominate(self, int slot) except -1 nogil
    @cython.locals(has_hit=cython.bint)
    cdef int _list_best(self, int count) except -1 nogil
