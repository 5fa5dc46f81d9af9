cimport cython

cdef Py_ssize_t MAX_LINE_MENTIONS

@cython.locals(text=cython.p_const_char, letters=cython.p_const_char, size=Py_ssize_t, length=Py_ssize_t, anchor=Py_ssize_t, start=Py_ssize_t, first=Py_ssize_t, end=Py_ssize_t, line=Py_ssize_t, lines=list, mentions=list)
cpdef list lines_holding(bytes source, bytes word)
@cython.locals(best=Py_ssize_t, least=Py_ssize_t, rank=Py_ssize_t)
cdef Py_ssize_t _rarest(bytes word) except -1
@cython.locals(found=cython.p_const_char)
cdef Py_ssize_t _find(const char* text, Py_ssize_t start, Py_ssize_t stop, char byte) noexcept
@cython.locals(count=int, i=Py_ssize_t)
cdef Py_ssize_t _line_ends(const char* text, Py_ssize_t start, Py_ssize_t stop) noexcept
@cython.locals(byte=int)
cdef bint _is_word_character(bytes source, Py_ssize_t position, bint ends_there) except -1
