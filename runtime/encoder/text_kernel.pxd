cimport cython
from runtime.encoder.signs_kernel cimport SignScan
from runtime.encoder.structs cimport MAX_WIDTH, MAX_WORDS, Word
from runtime.encoder.words_kernel cimport WordVectors
from runtime.kernels.growth_kernel cimport Records

@cython.final
cdef class TextVector:
    cdef readonly WordVectors words
    cdef int width, distinct
    cdef float step
    cdef Records sum_records
    cdef float* sums
    cdef signed char[MAX_WIDTH] codes
    cdef short[MAX_WIDTH] wide_codes
    cdef int[MAX_WORDS] ids, members, counts
    cdef unsigned int[MAX_WORDS] keys
    cdef float[MAX_WORDS] emphasis, meaning_steps, sketch_steps
    cdef SignScan scan

    cdef void pool(self, WordVectors words, const int* ids, Py_ssize_t count, bint is_query) noexcept nogil
    cdef void pool_weighted(self, WordVectors words, const int* ids, Py_ssize_t count, bint is_query, const float* weights) noexcept nogil
    @cython.locals(weight=float, meaning=cython.p_float, sketch=cython.p_float)
    cdef void add_up(self, WordVectors words, const int* ids, Py_ssize_t count, bint is_query, const float* weights) noexcept nogil
    @cython.locals(squares=cython.double[8], value=double, factor=float)
    cdef void write_unit(self, float* row) noexcept nogil
    cpdef void blend(self, TextVector other, float weight) noexcept nogil
    @cython.locals(places=cython.short[1024], is_new=int, distinct=int, place=int)
    cdef void _gather(self, WordVectors words, const int* ids, Py_ssize_t count, const float* weights) noexcept nogil
    @cython.locals(half=float, place=int)
    cdef void _add_members(self, WordVectors words, const float* steps, int first, int width) noexcept nogil
    @cython.locals(factor=float, offset=float)
    cdef void _quantise(self) noexcept nogil

cdef void _add(float* sums, const signed char* codes, int width, float step) noexcept nogil
@cython.locals(largest=int, bits=int, peak=float)
cdef float _peak(const float* values, int width) noexcept nogil
