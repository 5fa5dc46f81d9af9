cimport cython

from runtime.kernels.growth_kernel cimport Records
from runtime.labels.accumulator_kernel cimport Accumulators

@cython.final
cdef class Highlighter:
    cdef Accumulators found
    cdef Records letters, marks

    cdef tuple spans(self, int number, str text)
