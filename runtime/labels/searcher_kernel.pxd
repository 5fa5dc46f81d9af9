cimport cython

from runtime.encoder.text_kernel cimport TextVector
from runtime.kernels.top_kernel cimport TopK
from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.embeddings_kernel cimport Embeddings
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport Query
from runtime.labels.scorer_kernel cimport Scorer
from runtime.labels.structs cimport LetterScore

cdef int SHORTLIST
cdef object new_tuple

@cython.final
cdef class Searcher:
    cdef InvertedIndex index
    cdef Embeddings embeddings
    cdef Query query
    cdef Accumulators found
    cdef Scorer scorer
    cdef TextVector meaning
    cdef TopK by_letters, best
    cdef int[::1] near_slots
    cdef float[::1] near_cosines, nearest_asked
    cdef unsigned char[::1] nominated
    cdef bytes words
    cdef double cutoff
    cdef bint is_calibrated, is_answered

    @cython.locals(is_full=cython.bint)
    cpdef int run(self, str text, int limit, object visible, int visible_count, double cutoff, bint is_calibrated, int typos) except -1
    cpdef list hits(self, list ids, list entries)
    cpdef explain(self, int slot, tuple entry)
    cdef bint _nominate_by_letters(self, int count, unsigned int needed) noexcept nogil
    cdef void _choose(self, int limit, int shortlist) noexcept nogil
    cdef bint _consider(self, int slot) noexcept nogil
    cdef bint _may_show(self, int slot, LetterScore letters) noexcept nogil
    cdef double _score(self, int slot, LetterScore letters) noexcept nogil
    @cython.locals(word=bytes)
    cdef int _knows_every_word(self) except -1
