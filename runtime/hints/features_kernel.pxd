cimport cython
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.query_kernel cimport Query
from runtime.hints.structs cimport FEATURE_COUNT
from runtime.hints.trigrams_kernel cimport TrigramBag

cdef Py_ssize_t OPENING_WORDS
cdef float FADING
cdef int CACHED_WORDS

@cython.final
cdef class Features:
    cdef Documents documents
    cdef Query query
    cdef TrigramBag trigrams
    cdef int[::1] cached
    cdef float[::1] likeness
    cdef int row_size
    cdef float[FEATURE_COUNT] values

    cdef void forget(self) noexcept nogil
    cdef void match(self, int slot) noexcept nogil
    cdef void compare(self, int slot) noexcept nogil
    @cython.locals(one=cython.ulonglong, seen=cython.ulonglong, pair_starts=cython.ulonglong, pairs=float)
    cdef void _match_text(self, int slot) noexcept nogil
    @cython.locals(matched=float)
    cdef void _match_name(self, int slot) noexcept nogil
    @cython.locals(best=cython.float[64], spelling=float, meaning=float)
    cdef (float, float) _query_in(self, const int* words, Py_ssize_t count, float fading) noexcept nogil
    @cython.locals(spelling=float, meaning=float, total=float, best_spelling=float, best_meaning=float, rarity=float)
    cdef (float, float) _in_query(self, const int* words, Py_ssize_t count) noexcept nogil
    @cython.locals(earlier=int, weight=float)
    cdef float _trigram_cosine(self, const int* words, Py_ssize_t count) noexcept nogil
    cdef const float* _likeness(self, int word) noexcept nogil
