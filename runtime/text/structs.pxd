# Roles, as in `roles`; then the fields of a `Normaliser`'s table entry.
cdef enum:
    SEPARATOR = 1
    LOWER = 2
    DIGIT = 3
    UPPER = 5
    ALONE = 6
    IGNORED = 7
    JOINED = 8
    PAIRED = 9

    ROLE = 15
    SIMPLE = 16
    IN_WORD = 32
    INLINE_BYTES = 6

cdef extern from "Python.h":
    ctypedef object (*PyCFunction)(object, object)
    PyCFunction PyCFunction_GetFunction(object method) except NULL
