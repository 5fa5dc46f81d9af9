cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.top_kernel cimport TopK
from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.embeddings_kernel cimport Embeddings
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport LabelQuery
from runtime.labels.ranking_kernel cimport LabelRanking
from runtime.labels.reader_kernel cimport QueryReader
from runtime.labels.scorer_kernel cimport Scorer
from runtime.labels.spans_kernel cimport Highlighter
from runtime.labels.structs cimport Outcome

cdef int FRAGMENT
cdef object new_tuple, HIT
cdef tuple MATCH_NAMES

@cython.final
cdef class LabelSearcher:
    cdef InvertedIndex index
    cdef LabelQuery query
    cdef Accumulators found
    cdef Scorer scorer
    cdef QueryReader reader
    cdef LabelRanking ranking
    cdef Highlighter highlighter
    cdef double[::1] boosts
    cdef object mask, taught
    cdef dict boosted, widened
    cdef int limit, visible_count, favourite
    cdef double overrule_margin

    @cython.locals(slot=int)
    cdef int start(self, int limit, visible, int visible_count, dict boosts) except -1
    @cython.locals(may_overrule=cython.bint, slot=int, beyond=int, is_exact=cython.bint, is_meant=cython.bint)
    cpdef int run(self, str text, cutoff, int typos, list chosen) except -1
    cpdef list top(self, list ids, list entries, int offset)
    @cython.locals(entry=tuple)
    cdef list hits(self, list ids, list entries, int offset)
    cpdef explain(self, int slot, tuple entry)
    cdef dict _features(self, int slot)
    @cython.locals(is_typing=cython.bint)
    cdef int _overrule(self) except -1

@cython.final
cdef class Searchers:
    cdef tuple parts
    cdef readonly list idle

    @cython.locals(searcher=LabelSearcher)
    cpdef LabelSearcher take(self, tuple view, limit)
    cpdef list search(self, tuple view, str text, int offset, stop, cutoff, int typos, list chosen, list ids, list entries)
