cimport cython

from runtime.labels.layout cimport Letter, Posting
from runtime.labels.lexicon_kernel cimport Lexicon
from runtime.labels.pile_kernel cimport Pile


cdef bint is_initial(Letter* letters, int i) noexcept nogil


@cython.final
cdef class Names:
    cdef Pile records
    cdef Pile letters
    cdef Pile labels
    cdef Pile places
    cdef Lexicon words
    cdef Lexicon phrases
    cdef Lexicon initials

    cdef int _add_name(self, str text, int slot, bint is_alias, float rarity) except -1
    cdef Posting _first_posting(self, int name) noexcept
    cdef int _post_words(self, Letter* letters, int count, int field, int name) except -1
    cdef int _post_initials(self, Letter* letters, int count, int name) except -1
