cimport cython

from runtime.encoder.items_kernel cimport ItemVectors
from runtime.encoder.text_kernel cimport TextVector
from runtime.encoder.words_kernel cimport WordVectors
from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.vocabulary_kernel cimport Vocabulary

cdef float MAX_CONTEXT_WEIGHT
cdef double LABEL_SIDE
cdef int MAX_READ_WORDS, COMPARED_WORDS

@cython.final
cdef class Embeddings:
    cdef ItemVectors vectors
    cdef WordVectors words
    cdef Vocabulary vocabulary
    cdef Records members, word_lists
    cdef int[::1] ids
    cdef object normalise
    cdef bint fits_menu

    @cython.locals(nearest=cython.float)
    cdef double closeness(self, int slot, TextVector query, float* nearest_asked) noexcept nogil
    cdef int _read(self, bytes text, TextVector vector) except -1

cdef float _length(TextVector vector) noexcept
