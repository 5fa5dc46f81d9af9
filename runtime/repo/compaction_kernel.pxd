cimport cython
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.keywords_kernel cimport KeywordEngine
from runtime.hints.ranking_kernel cimport RankerEngine
from runtime.kernels.corpus_kernel cimport Corpus

cpdef pack_passages(RankerEngine engine)
cpdef pack_tokens(KeywordEngine engine)
@cython.locals(last_holder=cython.int[::1], word=int, start=Py_ssize_t, size=Py_ssize_t, i=Py_ssize_t)
cpdef append_sets(KeywordEngine engine, object texts, object places)
cpdef copy_tokens(KeywordEngine engine, KeywordEngine source, const int[::1] slots, object places)
@cython.locals(new_ids=cython.int[::1])
cpdef copy_passages(RankerEngine engine, RankerEngine source, const int[::1] slots, object places)
@cython.locals(signs=cython.ulonglong[::1])
cpdef signs_of(const signed char[::1] codes, Py_ssize_t count)
@cython.locals(size=Py_ssize_t)
cdef int _copy_words(Corpus target, Corpus old, const int[::1] slots, int[::1] new_ids) except -1
cdef int _copy_vectors(Documents target, Documents old, const int[::1] slots) except -1
