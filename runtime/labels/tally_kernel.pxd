cimport cython

from runtime.kernels.top_kernel cimport TopK
from runtime.labels.layout cimport MAX_WORDS, Account, Match, Posting
from runtime.labels.matcher_kernel cimport Matcher
from runtime.labels.names_kernel cimport Names
from runtime.labels.pile_kernel cimport Pile
from runtime.labels.query_kernel cimport Query


@cython.final
cdef class Tally:
    cdef Names names
    cdef Query query
    cdef Matcher matcher
    cdef const unsigned char* visible
    cdef Pile accounts
    cdef Pile touched
    cdef Pile claims
    cdef TopK leaders
    cdef int complete
    cdef unsigned int known
    cdef int holders[MAX_WORDS]

    cdef int count(self, const unsigned char* visible, int wanted, int typos) except -1 nogil
    cdef int _clear(self) except -1 nogil
    cdef unsigned int _lone_lost_word(self) noexcept nogil
    cdef bint _has_enough_leaders(self, int wanted) noexcept nogil
    cdef int _credit_levels(self, int first, int stop, int field, int stage) except -1 nogil
    cdef int _credit(self, int number, int field, int stage) except -1 nogil
    cdef inline void _claim(self, Account* account, int number, Posting posting) noexcept nogil
