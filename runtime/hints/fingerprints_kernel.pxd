cimport cython
from runtime.encoder.words_kernel cimport WordVectors
from runtime.hints.structs cimport Fingerprint, Fingerprints, Likeness

ctypedef unsigned long long Bits

cdef float WEAK_COLUMN
cdef unsigned int GOLDEN

@cython.locals(window=cython.uint, counts=cython.ulonglong)
cdef void set_spelling(Fingerprint* fingerprint, const unsigned char* word, Py_ssize_t length) noexcept nogil
@cython.locals(strong=cython.uchar[64], negative=cython.uchar[64])
cdef void set_meaning(Fingerprint* fingerprint, WordVectors vectors, int word) noexcept nogil
cdef void store(const Fingerprint* fingerprint, Fingerprints* others, int place) noexcept nogil
@cython.locals(lane=Py_ssize_t)
cdef void compare(
    const Fingerprint* fingerprints, const int* words, Py_ssize_t count, const Fingerprints* others, Py_ssize_t groups, Likeness* rows
) noexcept nogil
@cython.locals(shared=cython.ulonglong[8], agreeing=cython.ulonglong[8], agreement=int, lane=Py_ssize_t)
cdef void _count(const Fingerprint* word, const Fingerprints* others, Py_ssize_t first, Likeness* row) noexcept nogil
@cython.locals(every=Bits)
cdef Bits _agreement(const Fingerprint* word, const Fingerprints* others, Py_ssize_t place, Py_ssize_t block) noexcept nogil
@cython.locals(pairs=Bits, fours=Bits, eights=Bits)
cdef Bits _tally(Bits a, Bits b, Bits c) noexcept nogil
@cython.locals(four=cython.uint, two=cython.uint)
cdef int _total(Bits tally) noexcept nogil
