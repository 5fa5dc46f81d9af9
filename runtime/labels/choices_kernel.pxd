cimport cython

@cython.locals(picks=dict, first=cython.uint)
cpdef list chosen_after(str query, choices)
@cython.locals(own=cython.uint)
cdef bint _starts_otherwise(str typed, unsigned int first) except -1
cdef str _plain(text)
