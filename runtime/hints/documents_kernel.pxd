cimport cython
from runtime.encoder.items_kernel cimport ItemVectors
from runtime.encoder.words_kernel cimport WordTable
from runtime.hints.bm25_kernel cimport Bm25
from runtime.kernels.corpus_kernel cimport Corpus
from runtime.hints.postings_kernel cimport Postings
from runtime.hints.structs cimport Fingerprint
from runtime.kernels.growth_kernel cimport Records
from runtime.kernels.vocabulary_kernel cimport Vocabulary

cdef unsigned long long ONE

@cython.final
cdef class Documents:
    cdef object analyser
    cdef Vocabulary words, stems, identifiers
    cdef Corpus texts, names, declared
    cdef unsigned char[::1] starts_upper, marks, is_marked
    cdef int[::1] last_declarer, previous_declarer, stem_of, batch_ids
    cdef Postings postings
    cdef Bm25 bm25
    cdef Records fingerprints
    cdef WordTable table
    cdef ItemVectors vectors

    @cython.locals(stem=bytes, word=int)
    cpdef int index_words(self, int first_word, object places) except -1
    @cython.locals(stem=int)
    cdef int find_stem(self, const unsigned char* word, Py_ssize_t length) except -2
    @cython.locals(first=cython.uchar, second=cython.uchar, maybe=cython.uchar, step=int, flags=cython.uchar[64], places=cython.ulonglong)
    cdef bint holds_run(self, int slot, const int* stems, Py_ssize_t count) noexcept nogil
    cdef Fingerprint* fingerprint(self, int word) noexcept nogil
    cdef void _mark(self, Py_ssize_t slot) noexcept nogil
    cdef int _link_declarers(self, Py_ssize_t first_slot) except -1
