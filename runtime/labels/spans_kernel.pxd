from runtime.labels.pile_kernel cimport Pile
from runtime.labels.tally_kernel cimport Tally


cdef tuple matched_spans(Tally tally, int name, Pile marks)
