cimport cython

from runtime.labels.structs cimport Alignment, Piece

cdef int WRONG_LETTER, WRONG_KEY, WRONG_VOWEL, EXTRA_LETTER, EXTRA_KEY, STUTTER, MISSING_LETTER, MISSING_VOWEL
cdef int SWAP, DOUBLING, FIRST_LETTER, STOPPING_SHORT, NEVER, EDIT_BITS
cdef unsigned long long ONE
cdef const short[::1] REPLACING

@cython.final
cdef class EditDistance:
    cdef Piece* piece
    cdef unsigned long long[::1] places
    cdef int[::1] rows, extras
    cdef bint has_extras

    cdef void start(self, Piece* piece) noexcept nogil
    cdef int count_common(self, unsigned int* term, int length) noexcept nogil
    @cython.locals(typed=int, previous=int, total=int, replaced=int, is_swap=cython.bint, j=Py_ssize_t)
    cdef Alignment align(self, unsigned int* term, int length, int limit, int open_limit, int toll) noexcept nogil
    cdef void _price_extras(self) noexcept nogil

cdef int band_for(int limit) noexcept nogil
cdef int _edit(int cost, int position) noexcept nogil
cdef int _replacing(unsigned int typed, unsigned int meant) noexcept nogil
cdef int _as_ascii(unsigned int letter) noexcept nogil
cdef bint _is_numeric(unsigned int typed) noexcept nogil
cdef int _missing(unsigned int letter, unsigned int previous) noexcept nogil
@cython.locals(is_near=cython.bint)
cdef int _extra(unsigned int earlier, unsigned int previous, unsigned int letter, unsigned int following) noexcept nogil
