cimport cython

cdef Py_ssize_t KEY_LETTERS, OPENING_WORDS

@cython.final
cdef class Declarations:
    cdef list names, lowered
    cdef dict slots_by_key

    @cython.locals(start=str, lowered=str, slot=Py_ssize_t)
    cpdef dict starting_like(self, str word)

@cython.locals(opening_end=cython.p_const_char, word=bytes, missed=int, in_opening=int)
cpdef tuple count_words(bytes parts, bytes tokens, set words, set asked_whole)
cdef const char* _find(const char* text, const char* word, Py_ssize_t size) noexcept
