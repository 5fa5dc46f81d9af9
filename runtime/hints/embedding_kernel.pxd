cimport cython
from runtime.encoder.text_kernel cimport TextVector
from runtime.encoder.words_kernel cimport WordVectors
from runtime.hints.documents_kernel cimport Documents

@cython.final
cdef class Embedding:
    cdef Documents documents
    cdef Py_ssize_t first_slot, first_word
    cdef WordVectors vectors
    cdef TextVector text

    cdef void _pool(self, const int* words, Py_ssize_t count) noexcept nogil
    cdef int _number(self, int word) noexcept nogil
