cimport cython

from runtime.labels.layout cimport LEVELS, Match, Piece, Term
from runtime.labels.lexicon_kernel cimport Lexicon
from runtime.labels.names_kernel cimport Names
from runtime.labels.pile_kernel cimport Pile
from runtime.labels.query_kernel cimport Query


@cython.final
cdef class Matcher:
    cdef Names names
    cdef Query query
    cdef Pile candidates
    cdef Pile matches
    cdef int firsts[2 * LEVELS]
    cdef int lasts[2 * LEVELS]

    cdef void clear(self) noexcept nogil
    cdef int find_as_typed(self, Piece* piece) except -1 nogil
    cdef int find_with_slips(self, unsigned int known, int typos) except -1 nogil
    cdef int find_lost(self, unsigned int word, int typos) except -1 nogil
    cdef int _find_letters(self, Lexicon lexicon, Piece* piece, int skipped, int flaws) except -1 nogil
    cdef int _find_typos(self, Lexicon lexicon, Piece* piece, int standing, int typos) except -1 nogil
    cdef Match* _add(self, Lexicon lexicon, Term* term, Piece* piece, int length, int level) except NULL nogil
