cimport cython
from runtime.hints.retrieval_kernel cimport Retrieval
from runtime.repo.files_kernel cimport FileMeasurer

cdef Py_ssize_t WIDTH, CLUES, FILE, FILE_PASSAGES, OWNER_IN_SUBJECT, OWNER_IN_TEXT, IS_FUNCTION, IS_TYPE, IS_LATER_PART
cdef Py_ssize_t IS_BEST, LINES, SHARE_OF_LONGEST, OPENS_FILE, RELATIVE_BM25, RELATIVE_WHOLE_BM25, SUBJECT, WHOLE
cdef bytes MATCHED

@cython.locals(
    rows=cython.float[::1], slots=list, slot=int, longest=int, best_subject=double, best_whole=double,
    found=list
)
cpdef tuple measure_functions(
    FileMeasurer files, int file, double file_score, int best, dict clues, dict owners
)
cdef void _match(Retrieval retrieval, int slot, float* row) noexcept
cdef bint _shows_evidence(Retrieval whole, int slot) noexcept
