cimport cython

from runtime.ngram.reader_kernel cimport Reader

cdef int WINDOW_BYTES
cdef unsigned long long TOP, BOTTOM
cdef double SCALE

@cython.final
cdef class Coder:
    cdef Reader reader
    cdef bytearray stream
    cdef Py_ssize_t position
    cdef unsigned long long low, width, unit
    cdef unsigned long long[257] bounds

    @cython.locals(stream=cython.p_uchar)
    cpdef encode(self, const unsigned char[::1] text)
    @cython.locals(stream=cython.p_uchar, text=cython.p_uchar)
    cpdef bytearray decode(self, Py_ssize_t size)
    cdef void _divide(self) noexcept nogil
    cdef unsigned long long _narrow(self, unsigned char byte) noexcept nogil
    cdef void _shift_out(self, unsigned char* stream) noexcept nogil
