# The best way to a place in a text: its cost plus 1, or 0 if there is none, and its last piece.
cdef struct Step:
    long long cost
    Py_ssize_t start, stop, next
    int unit
