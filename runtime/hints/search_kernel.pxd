cimport cython

from runtime.hints.documents_kernel cimport Documents
from runtime.hints.features_kernel cimport FEATURE_COUNT, Features
from runtime.hints.question_kernel cimport Question
from runtime.kernels.top_kernel cimport TopK


@cython.final
cdef class Search:
    cdef Documents documents
    cdef Question question
    cdef Features features
    cdef double coefficients[FEATURE_COUNT]
    cdef double floor
    cdef TopK by_name
    cdef TopK by_meaning
    cdef TopK finalists
    cdef TopK results
    cdef int[::1] nearest
    cdef float[::1] cosines
    cdef unsigned char[::1] considered

    cdef int reserve(self, Py_ssize_t limit) except -1
    cdef void begin(self) noexcept nogil
    cdef double score(self, int slot) noexcept nogil
    cdef void find(self, Py_ssize_t limit, const unsigned char* allowed) noexcept nogil
    cdef void _select_by_name(self, Py_ssize_t limit, const unsigned char* allowed) noexcept nogil
    cdef void _select_by_meaning(self, Py_ssize_t limit, const unsigned char* allowed) noexcept nogil
    cdef void _consider(self, TopK candidates) noexcept nogil
    cdef void _unmark(self, TopK candidates) noexcept nogil
    cdef double _weigh(self) noexcept nogil
