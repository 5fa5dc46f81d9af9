cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.labels.structs cimport Letter
from runtime.text.normaliser_kernel cimport Normaliser

cdef unsigned int ACCENTS, DECORATION, SYMBOL, SYLLABLE

cdef Normaliser spell, spell_punctuation

@cython.final
cdef class Letters:
    cdef Records records, spelt, origins
    cdef Letter* first
    cdef int size

    cdef Letter* read(self, str text) except NULL
    cdef Letter* lay_out(self, unsigned int* codes, int count) except NULL
    cdef int _fill(self, Normaliser normaliser, str text) except -1

@cython.locals(code=cython.uint, flags=cython.uint, ending=cython.uint, is_mark_or_jamo=cython.bint)
cdef int _decode(const unsigned char* spelt, int size, const int* origins, Letter* out) noexcept
cdef bint _joins_digits(const unsigned char* spelt, int place) noexcept
cdef void _end_words(Letter* letters, int count) noexcept
cdef unsigned int _script(unsigned int code) noexcept
