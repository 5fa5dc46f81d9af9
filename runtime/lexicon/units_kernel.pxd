cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.vocabulary_kernel cimport Vocabulary
from runtime.lexicon.structs cimport Step

cdef Py_ssize_t LONGEST, MIN_STEM, MAX_ENDING
cdef int STEPS, ENDING_COST, LETTER_COST, JOINT_COST, ENGLISH_COST, WORD_COST, CHARACTER_COST, PAIR_COST, STRAY_COST
cdef unsigned int MIXER

@cython.final
cdef class Units:
    cdef readonly Vocabulary units, english
    cdef readonly int[::1] first_targets
    cdef const unsigned char[::1] costs, weights
    cdef const unsigned short[::1] targets
    cdef unsigned char[::1] prefixes
    cdef bint unspaced
    cdef Records spare

    cpdef tuple split(self, bytes words)
    @cython.locals(out=Records)
    cpdef bytes gloss(self, bytes words, int min_weight)
    @cython.locals(text=cython.p_const_uchar)
    cdef Step* _search(self, bytes words) except NULL
    @cython.locals(is_spaced=cython.bint, is_english=cython.bint, cost=cython.longlong)
    cdef void _from(self, const unsigned char* text, Py_ssize_t size, Py_ssize_t start, Step* steps) noexcept
    @cython.locals(code=cython.uint, letters=cython.Py_ssize_t, is_first=cython.bint, is_inside=cython.bint, cost=cython.longlong)
    cdef void _units_from(
        self, const unsigned char* text, Py_ssize_t size, Py_ssize_t start, bint is_spaced, bint only_whole, Step* steps
    ) noexcept
    @cython.locals(code=cython.uint, counts=cython.p_const_uchar)
    cdef int _index(self, bytes count_bytes) except -1

@cython.locals(letters=cython.p_const_uchar, vocabulary=Vocabulary)
cdef Vocabulary _vocabulary(bytes lines)
cdef void _offer(const unsigned char* text, Py_ssize_t start, Py_ssize_t stop, int unit, long long cost, Step* steps) noexcept
cdef bint _ends_word(unsigned char byte) noexcept
cdef Py_ssize_t _next_letter(const unsigned char* text, Py_ssize_t place) noexcept
