cimport cython

from trainer.ngram.structs cimport Record

@cython.locals(opens=cython.bint)
cpdef bytearray cut_records(const unsigned char[::1] text, Py_ssize_t start, bint lines, const unsigned char[::1] held_out)
@cython.locals(size=cython.Py_ssize_t)
cpdef sort_records(bytearray buffer)
cdef Record* _records(char* buffer) noexcept
@cython.locals(ends=cython.int[256])
cdef void _radix_sort(Record* records, Record* spare, Py_ssize_t size, int column) noexcept nogil
cdef void _insertion_sort(Record* records, Py_ssize_t size) noexcept nogil
@cython.locals(word=cython.ulonglong)
cdef unsigned long long _word(Record* record, int offset) noexcept nogil
