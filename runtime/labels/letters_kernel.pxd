from runtime.labels.layout cimport Letter
from runtime.labels.pile_kernel cimport Pile


cdef int read_letters(str text, Pile letters) except -1
