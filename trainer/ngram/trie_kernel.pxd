cimport cython

from runtime.ngram.structs cimport ORDER
from trainer.ngram.structs cimport LEVELS, Entry, OpenGram, Record

cdef int MAX_PRIORITY, TOP_COUNT, LAST_SIBLING, HAS_SUCCESSORS, PER_DOUBLING, PER_BYTE
cdef unsigned char[256] NEAREST_CODES, SMALL_PRIORITIES

@cython.final
cdef class TrieBuilder:
    cdef unsigned char[::1] memory, lengths
    cdef OpenGram* grams
    cdef Entry* entries
    cdef Py_ssize_t capacity, size
    cdef readonly int threshold
    cdef int skipped_flags, depth
    cdef unsigned char[ORDER] current

    cpdef add(self, const unsigned char[::1] buffer)
    @cython.locals(sizes=cython.longlong[::1])
    cpdef list sizes(self)
    @cython.locals(places=cython.longlong[::1], symbols=cython.uchar[::1], marks=cython.uchar[::1])
    cpdef trie(self, int threshold)
    cdef void _add(self, Record* record) noexcept nogil
    cdef void _close_down_to(self, int depth) noexcept nogil
    cdef void _emit(self, int length, int priority) noexcept nogil
    @cython.locals(stays=cython.bint)
    cdef void _raise_threshold(self) noexcept nogil

cdef int _priority(long long occurrences, int length) noexcept nogil
cdef long long _continuation_count(OpenGram* gram) noexcept nogil
