cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.labels.grid_kernel cimport BitGrid
from runtime.labels.letters_kernel cimport Letters
from runtime.labels.structs cimport Label, Name, Posting
from runtime.labels.terms_kernel cimport TermDictionary

cdef int NAME_PHRASE_WORDS, CONTEXT_PHRASE_WORDS
cdef unsigned long long ONE

@cython.final
cdef class InvertedIndex:
    cdef Records labels, names, codes
    cdef Letters letters
    cdef BitGrid traits
    cdef int[::1] places
    cdef TermDictionary words, phrases
    cdef unsigned long long scripts
    cdef public bint is_posting

    @cython.locals(text=str)
    cpdef int add(self, str label, tuple aliases, str context, int place, double popularity, float rarity) except -1
    cdef Label* label(self, int slot) noexcept nogil
    cdef Name* name(self, int number) noexcept nogil
    cdef unsigned int* codes_of(self, Name* name) noexcept nogil
    @cython.locals(start=int, stop=int, scripts=cython.ulonglong, is_respelt=cython.bint)
    cdef int _add_name(self, str text, str written, int alias) except -1
    @cython.locals(classes=cython.ulonglong, earlier=cython.ulonglong)
    cdef int _mark_traits(self, int number, unsigned int* codes, int count) except -1
    @cython.locals(codes=cython.uint[64], in_name=cython.bint, is_head=cython.bint, is_glued=cython.bint, is_folder=cython.bint, crosses_gaps=cython.bint)
    cdef int _post_words(self, int number, int field, int file_name) except -1
