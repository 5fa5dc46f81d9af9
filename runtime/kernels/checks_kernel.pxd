cpdef int check_indexes(const int[::1] indexes, Py_ssize_t size, str name) except -1
