cimport cython
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.query_kernel cimport QueryTerms
from runtime.hints.structs cimport FEATURE_COUNT
from runtime.hints.trigrams_kernel cimport TrigramBag

cdef Py_ssize_t OPENING_WORDS
cdef float FADING
cdef int CACHED_WORDS, MOST_ROWS

@cython.final
cdef class Features:
    cdef Documents documents
    cdef QueryTerms query
    cdef TrigramBag trigrams
    cdef unsigned int[::1] held
    cdef unsigned int common
    cdef int[::1] cached, row_of, pending
    cdef float[::1] likeness, fades
    cdef int groups, used
    cdef float[FEATURE_COUNT] values

    @cython.locals(bit=cython.uint)
    cdef void begin(self) noexcept nogil
    cdef void expect(self, int slot) noexcept nogil
    cdef void expect_run(self, int slot) noexcept nogil
    cdef void expect_opening(self, int slot) noexcept nogil
    cdef void match(self, int slot) noexcept nogil
    cdef void estimate(self) noexcept nogil
    cdef void compare(self, int slot) noexcept nogil
    @cython.locals(held=cython.uint, rest=cython.uint, followers=cython.uint, is_held=cython.uint, pairs=float, run=cython.int[2])
    cdef void _match_text(self, int slot) noexcept nogil
    @cython.locals(matched=float)
    cdef void _match_name(self, int slot) noexcept nogil
    @cython.locals(best=cython.float[64], size=Py_ssize_t, other_fade=float, spelling=float, meaning=float, fade=float)
    cdef (float, float) _query_in(self, const int* words, Py_ssize_t count, bint fades) noexcept nogil
    @cython.locals(spelling=float, meaning=float, total=float, best_spelling=float, best_meaning=float, rarity=float)
    cdef (float, float) _in_query(self, const int* words, Py_ssize_t count) noexcept nogil
    @cython.locals(earlier=int, weight=float)
    cdef float _trigram_cosine(self, const int* words, Py_ssize_t count) noexcept nogil
    @cython.locals(missing=Py_ssize_t, is_new=int)
    cdef void _compare_new(self, const int* words, Py_ssize_t count) noexcept nogil
    cdef inline const float* _likeness(self, int word) noexcept nogil
    cdef void _forget(self) noexcept nogil
