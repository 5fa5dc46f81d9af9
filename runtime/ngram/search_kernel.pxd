cimport cython

from runtime.kernels.top_kernel cimport TopK
from runtime.ngram.reader_kernel cimport Reader
from runtime.ngram.structs cimport Branch, Step

cdef int NEWLINE, MAX_ENDING_BYTES, BRANCHES_PER_STEP
cdef double UNIFORM_SHARE, UNLIKELY

@cython.final
cdef class EndingSearch:
    cdef Reader reader
    cdef TopK best
    cdef bytearray memory
    cdef Step* steps
    cdef Branch* branches
    cdef int max_steps, step_count, branch_count

    cpdef list run(self, int limit, double floor)
    cdef void _descend(self, Branch branch) noexcept nogil
    cdef Branch _take_likeliest(self, int first) noexcept nogil
    cdef bytes _ending(self, int step)
