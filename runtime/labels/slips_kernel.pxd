from runtime.labels.layout cimport Alignment, Piece


cdef bint is_digit(unsigned int code) noexcept nogil
cdef int band_for(int limit) noexcept nogil
cdef void mark_places(Piece* piece, unsigned long long* places) noexcept nogil
cdef int count_common(unsigned long long* places, unsigned int* term, int length) noexcept nogil
cdef Alignment align(Piece* piece, unsigned int* term, int length, int limit, int open_limit, int toll) noexcept nogil
