cimport cython

from runtime.labels.layout cimport MAX_WORDS, Letter, Piece
from runtime.labels.pile_kernel cimport Pile


@cython.final
cdef class Query:
    cdef Pile letters
    cdef Pile codes
    cdef int starts[MAX_WORDS + 1]
    cdef int word_count
    cdef int longest_word
    cdef unsigned int all_words
    cdef unsigned int numbers
    cdef bint has_short_word
    cdef bint is_cut
    cdef bint is_open
    cdef int characters
    cdef Py_ssize_t text_hash
    cdef Piece pieces[2 * MAX_WORDS]
    cdef int piece_count

    cdef int read(self, str text) except -1
    cdef void _split(self, Letter* letters, int count) noexcept
    cdef void _add_piece(self, int first, int stop) noexcept
    cdef bint _is_glued(self, int word) noexcept
