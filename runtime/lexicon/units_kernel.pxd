cimport cython

from runtime.kernels.vocabulary_kernel cimport Vocabulary

cdef Py_ssize_t LONGEST, MIN_STEM, MAX_ENDING
cdef int STEPS, ENDING_COST, LETTER_COST, JOINT_COST, ENGLISH_COST, WORD_COST, CHARACTER_COST, PAIR_COST
cdef unsigned int MIXER

@cython.final
cdef class Units:
    cdef readonly Vocabulary units, english
    cdef readonly int[::1] first_targets
    cdef const unsigned char[::1] costs
    cdef unsigned char[::1] prefixes
    cdef bint unspaced

    @cython.locals(text=cython.p_const_uchar, steps=cython.p_longlong)
    cpdef tuple split(self, bytes words)
    @cython.locals(is_spaced=cython.bint, cost=cython.longlong)
    cdef void _from(self, const unsigned char* text, Py_ssize_t size, Py_ssize_t start, long long* steps) noexcept
    @cython.locals(code=cython.uint, letters=cython.Py_ssize_t)
    cdef void _units_from(
        self, const unsigned char* text, Py_ssize_t size, Py_ssize_t start, bint is_spaced, bint only_whole, long long* steps
    ) noexcept
    @cython.locals(code=cython.uint, counts=cython.p_const_uchar)
    cdef int _index(self, bytes count_bytes) except -1

@cython.locals(letters=cython.p_const_uchar)
cdef Vocabulary _vocabulary(bytes lines)
@cython.locals(step=cython.p_longlong)
cdef void _offer(const unsigned char* text, Py_ssize_t start, Py_ssize_t stop, int unit, long long cost, long long* steps) noexcept
cdef bint _ends_word(unsigned char byte) noexcept
cdef Py_ssize_t _next_letter(const unsigned char* text, Py_ssize_t place) noexcept
