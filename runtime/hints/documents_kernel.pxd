cimport cython

from runtime.encoder.items_kernel cimport ItemVectors
from runtime.encoder.words_kernel cimport WordTable
from runtime.hints.bm25_kernel cimport Bm25
from runtime.hints.corpus_kernel cimport Corpus
from runtime.hints.portraits_kernel cimport Portrait
from runtime.hints.postings_kernel cimport Postings
from runtime.kernels.vocabulary_kernel cimport Vocabulary


@cython.final
cdef class Documents:
    cdef Vocabulary words
    cdef Vocabulary stems
    cdef Vocabulary identifiers
    cdef Corpus texts
    cdef Corpus names
    cdef Corpus declared
    cdef unsigned char[::1] starts_upper
    cdef int[::1] last_declarer
    cdef int[::1] previous_declarer
    cdef int[::1] stem_of
    cdef Postings postings
    cdef Bm25 bm25
    cdef WordTable table
    cdef unsigned char[::1] portraits
    cdef int[::1] batch_ids
    cdef ItemVectors vectors
    cdef object stemmer

    cdef int find_stem(self, bytes word) except -2
    cdef Portrait* portrait(self, int word) noexcept nogil
    cdef int _link_declarers(self, Py_ssize_t first_slot) except -1
    cdef int _draw_spellings(self, Py_ssize_t first_word) except -1
