cimport cython
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.keywords_kernel cimport KeywordEngine
from runtime.hints.ranking_kernel cimport RankerEngine
from runtime.hints.retrieval_kernel cimport Retrieval
from runtime.kernels.top_kernel cimport TopK

cdef Py_ssize_t CARDS, CANDIDATES, MAX_POSITION, SCRAP_WORDS, MAX_ASIDE_PASSAGES, WIDTH, SIGNALS
cdef Py_ssize_t BM25, HITS, BEST_COSINE, NAME_EARLY, NAME_WHOLE, SIZE, MENTIONED, KIND, PASSAGE
cdef double OTHER_LINES, K1, B, WEAK_SHARE

@cython.final
cdef class FileScorer:
    cdef RankerEngine passages
    cdef KeywordEngine tokens
    cdef Documents documents
    cdef readonly Py_ssize_t count
    cdef int[::1] starts, file_of, best_hit, holders, repeats
    cdef unsigned char[::1] kinds
    cdef float[::1] signals, rows
    cdef TopK top, shortlist

    cpdef int add(self, int passages, int kind) except -1
    cpdef void discard(self, int file) noexcept
    cpdef object slots(self, int file)
    cpdef tuple locate(self, int slot)
    cpdef bytearray passage_mask(self, const unsigned char[::1] allowed)
    @cython.locals(term=int)
    cpdef int count_with(self, bytes token)
    @cython.locals(term=int)
    cpdef list files_with(self, bytes token)
    @cython.locals(whole=Retrieval, focus=Retrieval, slot=int, rank=int, token=bytes, signal=int, weight=double, chosen=list)
    cpdef list rank(self, str text, str subject, list hits, list credits, const unsigned char[::1] standing, const double[::1] coefficients)
    @cython.locals(total=double, average=double)
    cdef void _score_words(self, Retrieval whole, Retrieval focus) noexcept
    cdef Py_ssize_t _gather(self, int term) noexcept
    cdef void _credit(self, bytes token, int signal, double weight) noexcept
    @cython.locals(best_words=double, best_hits=double, best_name=double, promise=double)
    cdef void _select(self, Retrieval focus, const unsigned char[::1] standing) noexcept
    @cython.locals(cosine=float, best=double, chosen=int, slot=int)
    cdef int _choose_passage(self, int file, Retrieval focus, float* row) noexcept
    @cython.locals(early=double, first=int, place=int)
    cdef void _describe_name(self, int file, Retrieval focus, float* row) noexcept
    cdef bint _is_scrap(self, int file, int slot) noexcept
    cdef int _position(self, Retrieval focus, int term) noexcept
    cdef double _words(self, int file) noexcept
