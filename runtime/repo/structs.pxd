cdef enum:
    SUMMARIES = 2  # A file's first slots: one for its name and folders, and one for the names that it declares.

# What a passage shows.
cdef enum:
    LOOSE, FUNCTION, TYPE

# Where a passage lies. Of the declaration that it shows: its number of `lines`, the passage's `offset` from
# its first passage, its `role`, and a hash of the type that is its `owner`.
cdef struct Span:
    int first_line, last_line, lines, offset, role, owner
