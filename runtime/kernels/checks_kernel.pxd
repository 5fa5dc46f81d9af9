cpdef int check_indexes(const int[::1] indexes, Py_ssize_t size, str name) except -1
cdef const unsigned char* mask_pointer(object mask) except? NULL
