cpdef tuple checked_item(item)
cdef str _checked_text(text, str field, item)
