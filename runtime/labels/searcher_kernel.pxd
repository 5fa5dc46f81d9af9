cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.top_kernel cimport TopK
from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.embeddings_kernel cimport Embeddings
from runtime.labels.features cimport LetterFeatures, MeaningFeatures
from runtime.labels.features_kernel cimport FeatureReader
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.matcher_kernel cimport Matcher
from runtime.labels.meaning_kernel cimport Meaning
from runtime.labels.query_kernel cimport LabelQuery
from runtime.labels.scorer_kernel cimport Scorer
from runtime.labels.similarity_kernel cimport Comparer
from runtime.labels.spans_kernel cimport Highlighter
from runtime.labels.structs cimport LetterScore, Outcome

cdef int SHORTLIST, MAX_ROWS_EACH, SMALL_MENU, FRAGMENT, SURE_RETYPING
cdef double CUTOFF_WITHOUT_MODEL, FOREIGN_QUERY, RARE_SHARE, SHARED, TRANSLATED_MARGIN
cdef object new_tuple

@cython.final
cdef class LabelSearcher:
    cdef InvertedIndex index
    cdef Embeddings embeddings
    cdef LabelQuery query
    cdef Meaning meaning
    cdef Accumulators found
    cdef Matcher matcher
    cdef Comparer comparer
    cdef FeatureReader features
    cdef Scorer scorer
    cdef Highlighter highlighter
    cdef TopK by_letters, best
    cdef LetterFeatures letter_features
    cdef MeaningFeatures meaning_features
    cdef Records nominees, near_rows, near_cosines, visible_rows
    cdef unsigned char[::1] is_nominated
    cdef int[::1] aliases
    cdef double[::1] boosts
    cdef object mask
    cdef str text
    cdef dict boosted
    cdef int limit, visible_count, favourite
    cdef double cutoff, overrule_margin, favourite_score
    cdef bint is_calibrated, is_analysed, is_answered, fits_menu, cuts_cosines

    @cython.locals(slot=int)
    cpdef int start(self, int limit, visible, int visible_count, dict boosts) except -1
    @cython.locals(is_full=cython.bint, is_well_spelt=cython.bint, may_overrule=cython.bint, uses_meaning=cython.bint)
    cpdef int run(self, str text, cutoff, int typos) except -1
    cpdef list top(self, list ids, list entries)
    @cython.locals(entry=tuple)
    cpdef list hits(self, list ids, list entries)
    cpdef explain(self, int slot, tuple entry)
    cpdef dict measure(self, int slot)
    cdef int _match_exactly(self, str text) except -1
    cdef int _analyse(self, bint is_well_spelt) except -1
    @cython.locals(is_foreign_word=cython.bint, with_layouts=cython.bint)
    cdef bint _retype(self, str text) except -1
    cdef double _default_cutoff(self) except? -2
    @cython.locals(has_direct=cython.bint)
    cdef bint _nominate_by_letters(self, int count, unsigned int needed) noexcept nogil
    @cython.locals(visible=cython.p_const_uchar)
    cdef int _nominate_by_meaning(self, int count) except -1 nogil
    cdef int _nominate(self, int slot) except -1 nogil
    cdef void _choose(self) noexcept nogil
    @cython.locals(is_typing=cython.bint)
    cdef void _overrule(self) noexcept nogil
    cdef void _prefer_undoing(self) noexcept nogil
    cdef double _cosine(self, int slot) noexcept nogil
    @cython.locals(best=double, total=double, is_evident=cython.bint, is_near=cython.bint)
    cdef Outcome _outcome(self, int slot, LetterScore letters) noexcept nogil
