cimport cython

from runtime.labels.layout cimport MAX_WORDS, Account, Name, Verdict
from runtime.labels.names_kernel cimport Names
from runtime.labels.query_kernel cimport Query
from runtime.labels.tally_kernel cimport Tally


@cython.final
cdef class Judge:
    cdef Names names
    cdef Query query
    cdef Tally tally
    cdef float weights[MAX_WORDS]
    cdef bint is_well_spelt

    cdef void prepare(self, int visible_count, bint is_well_spelt) noexcept nogil
    cdef Verdict verdict(self, int slot) noexcept nogil
    cdef double blend(self, Verdict* verdict, double cosine, double closeness) noexcept nogil
    cdef double suggestion_score(self, int name, double strength) noexcept nogil
    cdef bint has_other_number(self, int name) noexcept nogil
    cdef Verdict _judge_name(self, int name, float rarity) noexcept nogil
    cdef bint _is_doubtful(self, Account* account) noexcept nogil
    cdef bint _needs_support(self, Account* account) noexcept nogil
    cdef double _evidence(self, Account* account, double coverage) noexcept nogil
