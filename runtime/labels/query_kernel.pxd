cimport cython

from runtime.encoder.words_kernel cimport WordTable
from runtime.kernels.growth_kernel cimport Records
from runtime.labels.letters_kernel cimport Letters
from runtime.labels.structs cimport Letter, Piece

cdef int SHORT_WORD
cdef unsigned int FIRST_MARK, LAST_MARK
cdef unsigned long long ONE

@cython.final
cdef class LabelQuery:
    cdef Letters letters
    cdef Records pieces
    cdef unsigned int[::1] codes, hashes
    cdef int[::1] starts
    cdef int word_count, longest_word, characters
    cdef unsigned int all_words, numbers, real_words
    cdef bint has_short_word, has_folder, is_cut, is_open, is_telling
    cdef Py_ssize_t text_hash

    cdef int read(self, str text) except -1
    cdef bint find_real_words(self, WordTable table) noexcept nogil
    @cython.locals(letters=cython.uchar[64], code=cython.uint)
    cdef unsigned int _hash(self, int word) noexcept nogil
    cdef Piece* piece(self, int number) noexcept nogil
    cdef int word_length(self, int word) noexcept nogil
    cdef void _split(self, Letter* letters, int count) noexcept
    @cython.locals(is_open=cython.bint, is_short=cython.bint)
    cdef int _add_piece(self, int first, int stop) except -1
    cdef bint _is_glued(self, int word) noexcept
