cimport cython
from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.vocabulary_kernel cimport Vocabulary

cdef unsigned long long ONE, MIXER
cdef unsigned long long[13] MASKS
cdef Py_ssize_t SHORT_WORD, MAX_RECENT

@cython.final
cdef class Corpus:
    cdef readonly Vocabulary vocabulary
    cdef readonly Py_ssize_t count
    cdef int[::1] words
    cdef long long[::1] starts
    cdef unsigned long long[::1] recent
    cdef bint is_packed
    cdef Py_ssize_t packed_count
    cdef Records packed
    cdef long long[::1] packed_starts
    cdef unsigned char[::1] is_unpacked

    cdef const int* at(self, Py_ssize_t slot) noexcept nogil
    cdef Py_ssize_t length(self, Py_ssize_t slot) noexcept nogil
    @cython.locals(ends=cython.ulonglong, first=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t)
    cdef int read(self, const unsigned char* letters, Py_ssize_t length, Py_ssize_t most) except -1 nogil
    @cython.locals(starts=cython.longlong[::1])
    cdef dict _packed_sections(self, str name)
    cdef int _restore_packed(self, object saved, str name) except -1
    cdef void _unpack(self, Py_ssize_t slot) noexcept nogil
    @cython.locals(padded=cython.uchar[16], letters=cython.p_const_uchar, low=cython.ulonglong, high=cython.ulonglong)
    cdef inline int _id_of(self, const unsigned char* word, Py_ssize_t length, Py_ssize_t readable) except -1 nogil

@cython.locals(flags=cython.uchar[64])
cdef unsigned long long _word_ends(const unsigned char* letters, Py_ssize_t first, Py_ssize_t length) noexcept nogil
