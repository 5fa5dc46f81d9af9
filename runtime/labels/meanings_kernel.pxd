cimport cython

from runtime.encoder.items_kernel cimport ItemVectors
from runtime.encoder.text_kernel cimport TextVector
from runtime.encoder.words_kernel cimport WordVectors
from runtime.kernels.vocabulary_kernel cimport Vocabulary
from runtime.labels.pile_kernel cimport Pile


@cython.final
cdef class Meanings:
    cdef readonly ItemVectors vectors
    cdef bint fits_menu
    cdef Vocabulary vocabulary
    cdef WordVectors words
    cdef Pile members
    cdef Pile wordings

    cdef double closeness(self, int slot, TextVector query) noexcept nogil
    cdef int _read(self, str text, TextVector vector) except -1
