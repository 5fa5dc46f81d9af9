cimport cython
from runtime.encoder.structs cimport Text
from runtime.encoder.text_kernel cimport TextVector
from runtime.encoder.words_kernel cimport WordTable, WordVectors
from runtime.kernels.corpus_kernel cimport Corpus
from runtime.kernels.growth_kernel cimport Records
from runtime.text.normaliser_kernel cimport Normaliser

cdef Py_ssize_t KEPT_WORDS, CHUNK, READ_AHEAD, FETCHED_BYTES, SHORT_TEXTS

@cython.final
cdef class Scratch:
    cdef Normaliser normaliser
    cdef TextVector vector
    cdef WordVectors words
    cdef Corpus corpus
    cdef Records texts, letters

    @cython.locals(normalised=bytes, letters=cython.p_const_uchar, total=Py_ssize_t)
    cdef int encode(self, list texts, Py_ssize_t start, Py_ssize_t stop, bint is_query, float[:, ::1] rows) except -1
    @cython.locals(is_last=bint)
    cdef int _write_all(self, bint is_query, float* rows) except -1 nogil
    cdef int _read(self, Text* text) except -1 nogil
    cdef int _write_read(self, bint is_query, float* rows) except -1 nogil
    cdef int _forget(self) except -1

@cython.final
cdef class Encoding:
    cdef WordTable table
    cdef Normaliser normaliser
    cdef list idle
    cdef object empty, dtype

    @cython.locals(scratch=Scratch)
    cpdef int fill(self, list texts, bint is_query, object rows, Py_ssize_t start, Py_ssize_t stop) except -1
