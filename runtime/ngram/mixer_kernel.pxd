cimport cython

from runtime.ngram.structs cimport Contexts, Factors, Node, Position, Source, Stage
from runtime.ngram.table_kernel cimport Table

cdef unsigned char[64] LEVELS
cdef unsigned char[256] MARK_COUNTS
cdef unsigned int WORD_CLASSES

@cython.final
cdef class Mixer:
    cdef const float[::1] factors
    cdef unsigned char[::1] memory
    cdef Stage* stages
    cdef int size, rows_per_stage
    cdef unsigned long long classes   # of the last bytes
    cdef int word   # the length of the word so far

    cdef void weigh(self, Position* position, Contexts* cache, Contexts* phrases, int misses) noexcept nogil
    cdef double probability(self, unsigned char byte, double base) noexcept nogil
    @cython.locals(entry=cython.int)
    cdef double spread(self, Table table, Node* nodes, double* probabilities) noexcept nogil
    @cython.locals(surprise=cython.int, kind=cython.int)
    cdef inline int _interleave(self, Contexts* table, Contexts* cache, Contexts* phrases, int misses) noexcept nogil
    cdef inline void _choose_own_rows(self, Stage* stage, Source source, Contexts* own, int length) noexcept nogil
    cdef inline void _multiply(self, Stage* stage, int rows) noexcept nogil
    @cython.locals(one=cython.float)
    cdef inline void _resolve(self, Stage* stage) noexcept nogil

cdef double _evidence(Stage* stage, int byte, int count) noexcept nogil
cdef int _level(int number) noexcept nogil
cdef int _row(Source source, int group, int a, int b, int c) noexcept nogil
