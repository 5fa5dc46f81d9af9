cimport cython

from runtime.ngram.structs cimport PHRASE_LENGTHS, Contexts


@cython.final
cdef class PhraseCache:
    cdef unsigned char[::1] history
    cdef int[::1] ends
    cdef int size
    cdef int lengths[PHRASE_LENGTHS]
    cdef int slots[PHRASE_LENGTHS]
    cdef unsigned long long hashes[PHRASE_LENGTHS]
    cdef unsigned long long powers[PHRASE_LENGTHS]

    cdef void describe(self, Contexts* contexts) noexcept nogil
    cdef void advance(self, Contexts* contexts, unsigned char byte) noexcept nogil
