cimport cython

from runtime.encoder.polarity_kernel cimport Polarity
from runtime.encoder.text_kernel cimport TextVector
from runtime.encoder.words_kernel cimport WordVectors
from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.vocabulary_kernel cimport Vocabulary
from runtime.labels.structs cimport Token

cdef int MAX_READ_WORDS, MIN_BEGUN, MAX_BEGUN, MAX_COMPLETIONS, MIN_GERUND
cdef double UNTRANSLATED, LIKELY

@cython.final
cdef class Meaning:
    cdef object normalise, translate
    cdef Polarity polarity
    cdef TextVector vector
    cdef Records tokens
    cdef signed char[::1] side
    cdef float[::1] weights
    cdef bytes words, likeliest
    cdef const unsigned char* letters
    cdef const unsigned char* likeliest_letters
    cdef Py_ssize_t size, likeliest_size, terms
    cdef unsigned int undone, gerund
    cdef unsigned int[::1] verbs
    cdef bint fits_menu, is_translated, has_readings, is_understood, may_be_unfinished

    @cython.locals(is_learned=bint)
    cdef int analyse(self, str text, double odds) except -1
    @cython.locals(before=bytes, last=bytes)
    cdef bint finish_last_word(self) except -1
    cdef bint is_well_spelt(self) except -1
    cdef void embed_query(self) noexcept nogil
    cdef int embed_label(self, Vocabulary vocabulary, WordVectors words) except -1
    cdef bint is_form_of(self, unsigned int word, unsigned int verb) noexcept nogil
    cdef int length(self) except -1
    cdef Token* token(self, int number) noexcept nogil
    cdef float norm(self) noexcept
    cdef int _point(self) except -1
    cdef void _note_gerund(self, const unsigned char* word, Py_ssize_t length) noexcept nogil
    @cython.locals(base=cython.uint, first_step=cython.uint, second_step=cython.uint, first=cython.uint, second=cython.uint)
    cdef list _completions(self, bytes start)
    @cython.locals(word=bytes, known=int)
    cdef int _count_known(self, bytes words) except -1
    @cython.locals(weight=double, best=double)
    cdef int _take_translations(self, list terms, bint is_verb_final) except -1
    @cython.locals(phrase=bytes)
    cdef bytes _phrase(self, bytes best, bytes second, double weight)
    cdef void _pool(self, WordVectors words, int count, bint is_query) noexcept nogil
