cimport cython

from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.similarity_kernel cimport Comparer

cdef const unsigned int[::1] VERBS
cdef int SMALL_WORD
cdef double NEAR, WEIGHTY
cdef unsigned long long ONE

@cython.locals(is_longer=cython.bint)
cdef bint shares_only_verb(Accumulators found, int name) noexcept nogil
cdef bint means_only_verb(Comparer comparer) noexcept nogil
@cython.locals(count=int)
cdef bint _is_destructive(unsigned int word) noexcept nogil
