cimport cython
from runtime.hints.documents_kernel cimport Documents
from runtime.hints.keywords_kernel cimport KeywordEngine
from runtime.hints.ranking_kernel cimport RankerEngine
from runtime.hints.retrieval_kernel cimport Retrieval
from runtime.kernels.top_kernel cimport TopK
from runtime.repo.layout_kernel cimport Layout

cdef Py_ssize_t CANDIDATES, COMPARED, MAX_POSITION, STUB_WORDS, MAX_ASIDE_PASSAGES, WIDTH, SIGNALS, KIND_WIDTH, KINDS
cdef Py_ssize_t BM25, SUBJECT_BM25, NAME_BM25, BEST_COSINE, BEST_BM25, NAME_EARLY, NAME_WHOLE
cdef Py_ssize_t SIZE, MENTIONED, OTHER, PASSAGE
cdef double OTHER_LINES, K1, B, WEAK_SHARE

@cython.final
cdef class FileMeasurer:
    cdef KeywordEngine tokens
    cdef Documents documents
    cdef Layout layout
    cdef Retrieval whole, subject
    cdef int[::1] holding, counts
    cdef float[::1] signals
    cdef TopK top, finalists

    @cython.locals(term=int)
    cpdef list files_with(self, bytes token)
    cpdef int begin(self, Retrieval whole, Retrieval subject) except -1
    cpdef void credit(self, int file, int signal, double value) noexcept
    @cython.locals(term=int, share=double)
    cpdef void credit_token(self, bytes token, int signal, double weight) noexcept
    @cython.locals(best=cython.double[3], evidence=double, score=double, kind_scores=cython.double[::1], asked=cython.double[::1])
    cpdef list shortlist(self, const unsigned char[::1] allowed, const float[::1] kinds, const double[::1] coefficients)
    @cython.locals(rows=cython.float[::1], file=int, number=Py_ssize_t, most=float, chosen=list)
    cpdef tuple measure(self, list files, const float[::1] kinds, dict best_hits)
    @cython.locals(total=double, average=double, score=double)
    cdef void _score_words(self) noexcept
    cdef Py_ssize_t _gather(self, int term) noexcept
    @cython.locals(cosine=float, best=double, chosen=int, slot=int, has_substance=bint)
    cdef int _choose_passage(self, int file, int best_hit, float* row) noexcept
    @cython.locals(early=double, first=int, place=int)
    cdef void _describe_name(self, int file, float* row) noexcept
    cdef bint _is_stub(self, int file, int slot) noexcept
    cdef int _position(self, int term) noexcept
    cdef double _words(self, int file) noexcept
