cimport cython

cdef unsigned long long FNV_OFFSET, FNV_PRIME

@cython.locals(features=cython.double[::1], unit=double)
cdef double _pair_score(double[::1] weights, unsigned long long[::1] starts, list terms)
@cython.locals(letter=cython.uchar)
cdef unsigned long long _fnv(unsigned long long state, bytes term) noexcept
