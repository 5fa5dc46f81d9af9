cimport cython

from runtime.ngram.cache_kernel cimport OnlineCache
from runtime.ngram.mixer_kernel cimport Mixer
from runtime.ngram.phrase_kernel cimport PhraseCache
from runtime.ngram.structs cimport Contexts, Position
from runtime.ngram.table_kernel cimport Table

cdef unsigned char[256] BYTE_CLASSES
cdef double UNIFORM_SHARE, UNIFORM, UNLIKELY

@cython.final
cdef class Reader:
    cdef Table table
    cdef Mixer mixer
    cdef OnlineCache cache
    cdef PhraseCache phrases
    cdef bint adapt, weighed
    cdef int misses
    cdef unsigned char[::1] memory
    cdef Position* here
    cdef Position* before
    cdef Contexts* cached
    cdef Contexts* matched
    cdef readonly double[::1] probabilities

    cpdef double score(self, const unsigned char[::1] text, float[::1] bits=*, const float[::1] bases=*)
    cpdef Py_ssize_t rescore(self, const unsigned char[::1] text, float[::1] bits, const float[::1] bases=*)
    cpdef double peek(self, bytes text)
    cpdef double predict(self, double base) noexcept nogil
    cdef void resume(self, Position* position, unsigned char byte) noexcept nogil
    cdef double read(self, unsigned char byte, double base) noexcept nogil
    cdef double _read_again(self, unsigned char byte, double base) noexcept nogil
    cdef void _describe(self) noexcept nogil
    cdef void _advance_table(self, unsigned char byte) noexcept nogil

cdef double _smoothed(double probability) noexcept nogil
