cimport cython
from runtime.encoder.structs cimport MAX_WIDTH, Line
from runtime.kernels.growth_kernel cimport Records

ctypedef unsigned long long Bits

cdef Bits ONE

cdef Py_ssize_t sign_words(Py_ssize_t slots, Py_ssize_t width) noexcept nogil
@cython.locals(is_negative=Bits)
cdef void put_signs(Bits* signs, Py_ssize_t slot, const signed char* codes, Py_ssize_t width) noexcept nogil

@cython.final
cdef class SignScan:
    cdef Records bit_records, list_records
    cdef Line[MAX_WIDTH] lines
    cdef Line[MAX_WIDTH >> 3] carry_lines
    cdef Bits* planes
    cdef Bits* above
    cdef Bits* tied
    cdef Py_ssize_t width, strong, size, blocks, depth

    @cython.locals(strong=Py_ssize_t)
    cdef void aim(self, const signed char* codes, Py_ssize_t width, int weak) noexcept nogil
    cdef int count(self, const Bits* signs, Py_ssize_t size) except -1 nogil
    @cython.locals(listed=Py_ssize_t, kept=Py_ssize_t, bits=Bits, slot=int, place=int)
    cdef Py_ssize_t select(self, const unsigned char* allowed, const int* places, Py_ssize_t limit, int* slots) except -1 nogil
    @cython.locals(ahead=Py_ssize_t, listed=Py_ssize_t, ones=Py_ssize_t, all_fit=cython.longlong, word=Py_ssize_t)
    cdef Py_ssize_t _narrow(self, const unsigned char* allowed, Py_ssize_t limit) noexcept nogil

@cython.locals(
    ones=cython.ulonglong[8], twos=cython.ulonglong[8], fours=cython.ulonglong[8], eights=cython.ulonglong[8], word=Py_ssize_t,
    span=Py_ssize_t, one=Bits, two=Bits, two_a=Bits, two_b=Bits, four_a=Bits, four_b=Bits,
)
cdef void _add_lines(const Bits* bits, const Line* lines, Py_ssize_t groups, Bits* planes, Bits* carries) noexcept nogil
cdef Bits _read(const Bits* bits, const Line* line, Py_ssize_t word) noexcept nogil
cdef (Bits, Bits) _add(Bits first, Bits second, Bits third) noexcept nogil
@cython.locals(flags=cython.uchar[64])
cdef Bits _allowed_bits(const unsigned char* allowed, Py_ssize_t count) noexcept nogil
