cimport cython
from runtime.encoder.words_kernel cimport WordVectors
from runtime.hints.structs cimport Fingerprint, Fingerprints

cdef float WEAK_COLUMN
cdef unsigned int GOLDEN

@cython.locals(window=cython.uint, counts=cython.ulonglong)
cdef void set_spelling(Fingerprint* fingerprint, const unsigned char* word, Py_ssize_t length) noexcept nogil
@cython.locals(strong=cython.ulonglong, negative=cython.ulonglong, is_strong=cython.ulonglong, is_negative=cython.ulonglong)
cdef void set_meaning(Fingerprint* fingerprint, WordVectors vectors, int word) noexcept nogil
cdef void store(const Fingerprint* fingerprint, Fingerprints* others, int place) noexcept nogil
@cython.locals(
    shared=cython.longlong[8], agreeing=cython.longlong[8], differing=cython.longlong[8],
    spelling=cython.float[8], meaning=cython.float[8], trigrams=int, agreement=int, lane=Py_ssize_t,
)
cdef void compare(const Fingerprint* word, const Fingerprints* others, Py_ssize_t first, float* likeness) noexcept nogil
