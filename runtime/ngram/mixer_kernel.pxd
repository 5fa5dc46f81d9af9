cimport cython

from runtime.ngram.structs cimport MAX_STAGES, Contexts, Node, Position, Stage
from runtime.ngram.table_kernel cimport Table


@cython.final
cdef class Mixer:
    cdef const float[::1] factors
    cdef int rows_per_stage
    cdef int size
    cdef Stage stages[MAX_STAGES]

    cdef void weigh(self, Position* position, Contexts* cache, Contexts* phrases, int misses) noexcept nogil
    cdef double probability(self, unsigned char byte, double base) noexcept nogil
    cdef double spread(self, Table table, Node* nodes, double* probabilities) noexcept nogil
