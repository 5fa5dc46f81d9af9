# Roles, as in `roles`; then the fields of a `Normaliser`'s table entry.
cdef enum:
    SEPARATOR = 1
    LOWER = 2
    DIGIT = 3
    UPPER = 5
    ALONE = 6
    IGNORED = 7

    ROLE = 7
    SIMPLE = 8
    INLINE_BYTES = 6
