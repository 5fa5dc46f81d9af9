cimport cython
from runtime.repo.structs cimport Span

cdef int SPAN_NUMBERS

@cython.final
cdef class Layout:
    cdef readonly Py_ssize_t count
    cdef int[::1] starts, file_of, numbers
    cdef readonly int[::1] places
    cdef unsigned char[::1] kinds

    @cython.locals(end=int)
    cpdef int add(self, const int[::1] passages, const unsigned char[::1] kinds) except -1
    cpdef int describe(self, int file, const int[::1] spans) except -1
    cpdef object spans(self, int file)
    cpdef void discard(self, int file) noexcept
    cpdef object slots(self, int file)
    cpdef object passages(self, int file)
    cpdef int file(self, int slot)
    cpdef int head(self, int slot)
    cpdef int owner(self, int slot)
    cpdef bytearray mask(self, const unsigned char[::1] allowed)
    cdef Span* span(self, int slot) noexcept nogil
