cimport cython
from runtime.encoder.words_kernel cimport WordVectors
from runtime.hints.structs cimport Fingerprint

cdef float WEAK_COLUMN
cdef unsigned int GOLDEN

@cython.locals(window=cython.uint, counts=cython.ulonglong)
cdef void set_spelling(Fingerprint* fingerprint, const unsigned char* word, Py_ssize_t length) noexcept nogil
@cython.locals(strong=cython.ulonglong, negative=cython.ulonglong, is_strong=cython.ulonglong, is_negative=cython.ulonglong)
cdef void set_meaning(Fingerprint* fingerprint, WordVectors vectors, int word) noexcept nogil
@cython.locals(shared=int, agreement=int)
cdef void compare(const Fingerprint* word, const Fingerprint* others, int count, float* spelling, float* meaning) noexcept nogil
