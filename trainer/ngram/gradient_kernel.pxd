cimport cython

from runtime.ngram.reader_kernel cimport Reader
from runtime.ngram.structs cimport Factors, Stage

cpdef accumulate(Reader reader, const unsigned char[::1] text, const float[::1] bases, float[::1] gradient)
@cython.locals(discount=cython.double, gain=cython.double)
cdef Factors _slopes(Stage* stage, int byte, double posterior, double upstream) noexcept nogil
