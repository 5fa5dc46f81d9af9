cimport cython

cdef int BITS, NEUTRAL, MASK, START, END
cdef double UNKNOWN_ODDS

@cython.final
cdef class Cues:
    cdef const unsigned int[::1] cues

    @cython.locals(letters=cython.p_const_uchar, start=cython.Py_ssize_t, end=cython.Py_ssize_t, odds=cython.double)
    cpdef double odds(self, bytes words)
    @cython.locals(row=cython.Py_ssize_t)
    cdef int _find(self, unsigned int code) noexcept nogil

@cython.locals(letters=cython.p_const_uchar, found=cython.ulonglong, one=cython.ulonglong)
cpdef unsigned long long scripts_of(bytes words)
cpdef bint has_accents(str text)
@cython.locals(letters=cython.p_const_uchar, out=cython.p_char)
cpdef bytes without_ascii(bytes words)
@cython.locals(letters=cython.p_const_uchar, costs=cython.p_const_uchar, total=cython.longlong)
cpdef long long profile_cost(bytes words, bytes profile) except -1
