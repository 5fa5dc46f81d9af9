cimport cython

from runtime.ngram.structs cimport PHRASE_LENGTHS, Contexts

cdef int[PHRASE_LENGTHS] LENGTHS
cdef int LONGEST, HISTORY_BYTES, SLOT_BITS
cdef unsigned long long MULTIPLIER
cdef unsigned long long[PHRASE_LENGTHS] POWERS

@cython.final
cdef class PhraseCache:
    cdef unsigned char[::1] history
    cdef int[::1] ends
    cdef int size
    cdef int[PHRASE_LENGTHS] slots
    cdef unsigned long long[PHRASE_LENGTHS] hashes

    cdef void describe(self, Contexts* contexts) noexcept nogil
    cdef void advance(self, Contexts* contexts, unsigned char byte) noexcept nogil
