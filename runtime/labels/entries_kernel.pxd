cimport cython

cdef Py_ssize_t LIMIT

cdef tuple _checked_item(item, dict shared)
cdef tuple _checked_entry(label, aliases, context, weight, tuple pairs)
cdef str _checked_text(text, str role)
cdef double _checked_factor(number, str role) except -1
