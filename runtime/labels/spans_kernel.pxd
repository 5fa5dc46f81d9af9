cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.labels.accumulator_kernel cimport Accumulators
from runtime.labels.letters_kernel cimport Letters

@cython.final
cdef class Highlighter:
    cdef Accumulators found
    cdef Letters letters
    cdef Records marks

    cdef tuple spans(self, int number, str text)
