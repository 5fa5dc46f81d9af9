cimport cython

from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.features_kernel cimport FeatureReader
from runtime.labels.matcher_kernel cimport Matcher
from runtime.labels.meaning_kernel cimport Meaning
from runtime.labels.query_kernel cimport LabelQuery
from runtime.labels.scorer_kernel cimport Scorer

cdef int SURE_RETYPING, MAX_EXTRAS, MAX_FRAGMENT, UNLIKELY_TYPOS, MAX_RESPELT, RESPELLING, OPENING, ENDING, HASH_SHIFT
cdef const unsigned char[::1] TRIGGERS
cdef double FOREIGN_QUERY
cdef unsigned long long ONE

@cython.final
cdef class QueryReader:
    cdef LabelQuery query, extra
    cdef Accumulators found
    cdef Matcher matcher
    cdef Scorer scorer
    cdef Meaning meaning
    cdef object lexicon
    cdef str text
    cdef Py_ssize_t text_hash
    cdef int wanted, visible_count, typos
    cdef bint is_analysed, is_well_spelt, is_retyped, is_full, has_direct

    cdef int read(self, str text, int wanted, int visible_count, int typos) except -1
    cdef int embed(self) except -1
    @cython.locals(extra=cython.uint, parts=tuple, is_plain=cython.bint, triggers=int)
    cdef str _read_unless_wrapped(self, str text, bint may_unwrap)
    cdef int _triggers(self) noexcept
    cdef int _match_exactly(self, str text) except -1
    cdef int _match_loosely(self) except -1
    cdef int _analyse(self) except -1
    cdef bint _try_each(self, list texts) except -1
    cdef bint _retype(self) except -1
    cdef bint _may_be_unfinished(self) noexcept
    cdef int _finish_word(self) except -1
    cdef int _romanise(self) except -1
    cdef int _change_layout(self) except -1
    cdef unsigned int _mask_of(self, str opening, str ending) except? 0
    cdef bint _is_in_a_name(self, unsigned int words, bint with_another) noexcept nogil

@cython.locals(follows_letter=cython.bint, is_letter=cython.bint)
cdef bint _is_plain(str text) except -1
