cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.labels.edits_kernel cimport EditDistance
from runtime.labels.inverted_kernel cimport InvertedIndex
from runtime.labels.query_kernel cimport LabelQuery
from runtime.labels.structs cimport Expansion, Piece, Term
from runtime.labels.terms_kernel cimport TermDictionary, TermFilter

cdef int[11] LIMITS, OPEN_LIMITS, DOUBTS, LAST_LIMITS
cdef int LONG_WORD, ONE_EDIT, LIKELY_EDIT, SLIP, BLEMISH, SHORTENING, STRAY_LETTER, INFIX_COST, TOLL, LOST_HEAD
cdef int MIN_INFIX, MIN_ID, MIN_JOINED, MIN_SINGULAR, PLURAL, OTHER_NUMBER, ENDING
cdef const unsigned char[::1] ENDINGS
cdef unsigned long long ONE
cdef unsigned int[32] ENDINGS_BY_LAST

@cython.final
cdef class Expander:
    cdef InvertedIndex index
    cdef LabelQuery query
    cdef TermFilter filter
    cdef EditDistance distance
    cdef Records expansions
    cdef int[::1] firsts, lasts
    cdef unsigned long long[::1] filled
    cdef unsigned int[::1] inflected
    cdef int typos

    cdef void clear(self) noexcept nogil
    @cython.locals(left=cython.ulonglong)
    cdef int next_level(self, int level) noexcept nogil
    cdef Expansion* expansion(self, int number) noexcept nogil
    cdef int find_exact(self, Piece* piece) except -1 nogil
    @cython.locals(is_whole=cython.bint)
    cdef int find_fuzzy(self, Piece* piece, bint is_known) except -1 nogil
    cdef int find_likely(self, Piece* piece) except -1 nogil
    cdef int find_lost(self, Piece* piece) except -1 nogil
    @cython.locals(is_begun=cython.bint, stem=int, length=int)
    cdef int _find_inflection(self, Piece* piece, int ending) except -1 nogil
    @cython.locals(is_phrase=cython.bint, is_joined=cython.bint, flags=int)
    cdef int _find_letters(self, TermDictionary terms, Piece* piece, int skipped) except -1 nogil
    @cython.locals(is_known=cython.bint, is_real=cython.bint, is_phrase=cython.bint, may_stop_short=cython.bint, is_like_start=cython.bint)
    cdef int _find_typos(self, TermDictionary terms, Piece* piece, int presence) except -1 nogil
    cdef Expansion* _add(self, TermDictionary terms, Term* term, Piece* piece, int length, int level) except NULL nogil

cdef bint _differs_by_prefix(Piece* piece, unsigned int* codes, int length) noexcept nogil
cdef unsigned int _differences(Piece* piece, unsigned int* codes) noexcept nogil
