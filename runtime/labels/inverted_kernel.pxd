cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.labels.structs cimport Label, Letter, Name, Posting
from runtime.labels.terms_kernel cimport TermDictionary

cdef int NAME_PHRASE_WORDS, CONTEXT_PHRASE_WORDS, MAX_INITIALS

@cython.final
cdef class InvertedIndex:
    cdef Records labels, names, letters
    cdef int[::1] places
    cdef unsigned int[::1] codes
    cdef TermDictionary words, phrases, initials

    cpdef int add(self, str label, tuple aliases, str context, int place, float rarity) except -1
    cdef Label* label(self, int slot) noexcept nogil
    cdef Name* name(self, int number) noexcept nogil
    cdef Letter* letter(self, int number) noexcept nogil
    cdef int _add_name(self, str text, int slot, bint is_alias, float rarity) except -1
    cdef int _post_words(self, Letter* letters, int count, int field, Posting posting) except -1

cdef bint is_initial(Letter* letters, int i) noexcept nogil
