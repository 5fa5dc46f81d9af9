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
    cpdef void put(self, Py_ssize_t slot, TextVector vector) noexcept nogil
    @cython.locals(product=int)
    cpdef float cosine(self, Py_ssize_t slot, TextVector query) noexcept nogil
    cdef Py_ssize_t nearest(
        self, TextVector query, const unsigned char* allowed, const int* places, Py_ssize_t limit, int* slots, float* cosines
    ) noexcept nogil
    @cython.locals(wanted=cython.ulonglong[16], strong=cython.ulonglong[16], histogram=cython.int[1025], batch=cython.int[256], closer=int)
    cdef Py_ssize_t _scan(
        self, TextVector query, const unsigned char* allowed, const int* places, Py_ssize_t limit, int* slots, float* distances
    ) noexcept nogil

@cython.locals(margins=cython.schar[1024])
cdef void _query_bits(TextVector query, unsigned long long* wanted, unsigned long long* strong) noexcept nogil
@cython.locals(eight=cython.ulonglong)
cdef void _pack_signs(const signed char* codes, int width, unsigned long long* bits) noexcept nogil
cdef void _measure(
    const unsigned long long* signs, Py_ssize_t stride, Py_ssize_t count,
    const unsigned long long* wanted, const unsigned long long* strong, int* distances,
) noexcept nogil
cdef Py_ssize_t _keep(int* slots, float* distances, Py_ssize_t found, int bound, Py_ssize_t room, const int* places) noexcept nogil
@cython.locals(count=Py_ssize_t)
cdef Py_ssize_t _count(int* slots, float* distances, Py_ssize_t found, int bound, int last, const int* places) noexcept nogil
