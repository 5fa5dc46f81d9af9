cimport cython

from runtime.encoder.items_kernel cimport ItemVectors
from runtime.encoder.words_kernel cimport WordVectors
from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.vocabulary_kernel cimport Vocabulary
from runtime.labels.meaning_kernel cimport Meaning
from runtime.labels.structs cimport Row, Run, Similarity, Token

cdef float MAX_CONTEXT_WEIGHT, FOREIGN_ITEM, SAME_WORD

@cython.final
cdef class Embeddings:
    cdef readonly object model, translate
    cdef ItemVectors vectors
    cdef WordVectors words
    cdef Vocabulary vocabulary
    cdef Records rows, tokens
    cdef int[::1] first_rows, places
    cdef int size
    cdef Meaning name, context

    cpdef int add(self, str label, tuple aliases, str context, int place) except -1
    cdef Row* row(self, int number) noexcept nogil
    @cython.locals(nearest_asked=cython.float[32], nearest=float, identical=float, mass=float, cosine=float, total=float)
    cdef Similarity compare(self, int number, Meaning query) noexcept nogil
    cdef Run _read(self, Meaning meaning, str text, double odds) except *
    cdef int _add_row(self, Run own, Run context, int place) except -1
    @cython.locals(nearest=float, mass=float, total=float, found=float)
    cdef float _own_side(self, Token* tokens, int count, float* nearest_asked) noexcept nogil
