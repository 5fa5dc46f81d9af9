cdef unsigned int hash_word(const unsigned char* word, Py_ssize_t length) noexcept nogil
cdef int find_grams(const unsigned char* word, Py_ssize_t length, int buckets, int* found) noexcept nogil
cdef void add_sketch(const unsigned char* word, Py_ssize_t length, int width, signed char* sketch) noexcept nogil
