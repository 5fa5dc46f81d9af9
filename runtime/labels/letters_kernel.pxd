cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.labels.structs cimport Letter

cdef unsigned int ACCENTS, DECORATION, SYMBOL, SYLLABLE

cdef int read_letters(str text, Records letters) except -1
cdef int _fill(bytes spelt, bytes origins, Records letters) except -1
@cython.locals(code=cython.uint, flags=cython.uint, ending=cython.uint, is_mark_or_jamo=cython.bint)
cdef int _decode(const unsigned char* spelt, int size, const int* origins, Letter* out) noexcept
cdef bint _joins_digits(const unsigned char* spelt, int place) noexcept
cdef void _end_words(Letter* letters, int count) noexcept
cdef unsigned int _script(unsigned int code) noexcept
