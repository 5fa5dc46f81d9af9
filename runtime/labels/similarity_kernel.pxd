cimport cython

from runtime.encoder.words_kernel cimport WordVectors
from runtime.labels.embeddings_kernel cimport Embeddings
from runtime.labels.meaning_kernel cimport Meaning
from runtime.labels.structs cimport ComparedWord, Row, Token

@cython.final
cdef class Comparer:
    cdef Embeddings embeddings
    cdef Meaning query
    cdef float[256] cosines
    cdef ComparedWord[16] asked, own
    cdef int asked_count, own_count

    cdef void read_query(self) noexcept nogil
    @cython.locals(cosine=float, is_last=cython.bint, j=int, m=int)
    cdef void compare(self, Row* row) noexcept nogil
    cdef float _cosine(self, Token* asked, Token* token) noexcept nogil

@cython.locals(is_first=cython.bint)
cdef int _describe(Token* tokens, int size, WordVectors words, bint is_query, ComparedWord* out) noexcept nogil
