cimport cython

from runtime.ngram.cache_kernel cimport OnlineCache
from runtime.ngram.mixer_kernel cimport Mixer
from runtime.ngram.phrase_kernel cimport PhraseCache
from runtime.ngram.structs cimport Contexts, Node, Position
from runtime.ngram.table_kernel cimport Table


@cython.final
cdef class Reader:
    cdef Table table
    cdef Mixer mixer
    cdef OnlineCache cache
    cdef PhraseCache phrases
    cdef bint adapt
    cdef bint weighed
    cdef int misses
    cdef Position* here
    cdef Position* before
    cdef Position positions[2]
    cdef Contexts cached
    cdef Contexts matched

    cdef void resume(self, Position* position, unsigned char byte) noexcept nogil
    cdef double read(self, unsigned char byte, double base) noexcept nogil
    cdef double predict(self, double* probabilities, double base) noexcept nogil
    cdef double _read_again(self, unsigned char byte, double base) noexcept nogil
    cdef void _describe(self) noexcept nogil
    cdef void _weigh(self, Position* position) noexcept nogil
    cdef void _advance_table(self, unsigned char byte) noexcept nogil
    cdef void _count(self, const int* found) noexcept nogil
