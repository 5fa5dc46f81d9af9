cimport cython

from runtime.encoder.items_kernel cimport ItemVectors
from runtime.encoder.words_kernel cimport WordVectors
from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.vocabulary_kernel cimport Vocabulary
from runtime.labels.meaning_kernel cimport Meaning
from runtime.labels.structs cimport Row, Run, Token

cdef float MAX_CONTEXT_WEIGHT, FOREIGN_ITEM

@cython.final
cdef class Embeddings:
    cdef readonly object model, lexicon
    cdef ItemVectors vectors
    cdef WordVectors words
    cdef Vocabulary vocabulary
    cdef Records rows, tokens
    cdef int[::1] first_rows, places
    cdef int size
    cdef Meaning name, context
    cdef str last_context
    cdef Run last_about

    cpdef int add(self, str label, tuple aliases, str context, int place) except -1
    cdef Row* row(self, int number) noexcept nogil
    cdef Token* tokens_of(self, Run run) noexcept nogil
    cdef Run _read(self, Meaning meaning, str text, double odds) except *
    cdef int _add_row(self, Run own, Run context, int place) except -1
    cdef bint _is_damaged(self, Run run) noexcept
