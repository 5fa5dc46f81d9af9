cimport cython
from runtime.encoder.text_kernel cimport TextVector

cdef float WEAK_COLUMN
cdef unsigned long long TOP_BITS, GATHERER

@cython.final
cdef class ItemVectors:
    cdef readonly Py_ssize_t size
    cdef int width, sign_words
    cdef signed char[::1] codes
    cdef float[::1] steps
    cdef unsigned long long[::1] signs

    @cython.locals(slots=cython.int[::1], cosines=cython.float[::1])
    cpdef list search(self, TextVector query, Py_ssize_t limit, const unsigned char[::1] allowed, const int[::1] places)
    cpdef int resize(self, Py_ssize_t size) except -1
    @cython.locals(bits=cython.ulonglong[16])
    cpdef void put(self, Py_ssize_t slot, TextVector vector) noexcept nogil
    cdef void expect(self, Py_ssize_t slot) noexcept nogil
    @cython.locals(product=int)
    cpdef float cosine(self, Py_ssize_t slot, TextVector query) noexcept nogil
    cdef Py_ssize_t nearest(
        self, TextVector query, const unsigned char* allowed, const int* places, Py_ssize_t limit, int* slots, float* cosines
    ) except -1 nogil
    @cython.locals(wanted=cython.ulonglong[16], strong=cython.ulonglong[16], differing=cython.longlong[32])
    cdef void _scan(self, TextVector query, int* keys) noexcept nogil
    cdef Py_ssize_t _sign_room(self, Py_ssize_t size) noexcept

@cython.locals(margins=cython.schar[1024])
cdef void _query_bits(TextVector query, unsigned long long* wanted, unsigned long long* strong) noexcept nogil
@cython.locals(eight=cython.ulonglong)
cdef void _pack_signs(const signed char* codes, int width, unsigned long long* bits) noexcept nogil
@cython.locals(kept=Py_ssize_t, is_kept=int)
cdef Py_ssize_t _cut(int* slots, int* keys, Py_ssize_t count, Py_ssize_t limit, const int* places) noexcept nogil
