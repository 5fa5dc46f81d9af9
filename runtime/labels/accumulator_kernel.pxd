cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.top_kernel cimport TopK
from runtime.labels.expansion_kernel cimport Expander
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport Query
from runtime.labels.structs cimport Accumulator, Claim, Expansion, Posting

cdef int GLUED, MIN_CONTEXT_PREFIX
cdef unsigned long long ONE

@cython.final
cdef class Accumulators:
    cdef InvertedIndex index
    cdef Query query
    cdef Expander expander
    cdef const unsigned char* visible
    cdef Records accumulators, claims, marks
    cdef int[::1] touched, frequencies
    cdef int touched_count, complete
    cdef unsigned int known
    cdef TopK completions

    cdef int prepare(self, const unsigned char* visible, int wanted) except -1
    cdef int gather(self, int wanted, int typos) except -1 nogil
    cdef Accumulator* of(self, int name) noexcept nogil
    cdef tuple spans(self, int name)
    cdef unsigned int _lone_lost_word(self) noexcept nogil
    cdef bint _has_enough_completions(self, int wanted) noexcept nogil
    @cython.locals(in_name=cython.bint, is_minor=cython.bint, is_due=cython.bint)
    cdef int _credit_levels(self, int first, int stop, int field, int stage) except -1 nogil
    cdef int _credit(self, int number, Expansion* expansion, int field, int stage) except -1 nogil
    @cython.locals(taking=cython.uint, is_part=cython.bint)
    cdef inline void _claim(self, Accumulator* held, int number, Expansion* expansion, Posting posting) noexcept nogil

cdef void _enter(Accumulator* held, Expansion* expansion, int cost) noexcept nogil
cdef bint _suits_context(Expansion* expansion) noexcept nogil
