cimport cython

from runtime.labels.embeddings_kernel cimport Embeddings
from runtime.labels.meaning_kernel cimport Meaning
from runtime.labels.structs cimport Row, Run, Similarity, Token

cdef float SHARED_WORD, NEARLY_ALL

@cython.final
cdef class Comparer:
    cdef Embeddings embeddings
    cdef Meaning query
    cdef float[::1] cosines, in_context, asked_masses, own_masses, nearest
    cdef int asked_count, own_count

    cdef Similarity compare(self, int number) noexcept nogil
    cdef bint is_negated(self, int number) noexcept nogil
    cdef bint undoes(self, int number, int other) noexcept nogil
    cdef unsigned int _first_hash(self, Run run) noexcept nogil
    @cython.locals(cosine=float)
    cdef void _fill(self, Row* row) noexcept nogil
    cdef float _cosine(self, Token* asked, Token* token) noexcept nogil
    cdef float _remainder(self, unsigned int asked_shared, unsigned int own_shared) noexcept nogil

cdef double _saturated(double cosine) noexcept nogil
