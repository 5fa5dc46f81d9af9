cimport cython

cdef Py_ssize_t LONGEST
cdef unsigned int MULTIPLIER, FIRST_MIXER, SECOND_MIXER

cpdef unsigned int word_hash(bytes word)
@cython.locals(found=cython.int[::1])
cpdef list gram_buckets(bytes word, int buckets)
@cython.locals(counts=cython.p_char)
cpdef bytearray word_sketch(bytes word, int width)

cdef Py_ssize_t word_end(const unsigned char* text, Py_ssize_t start, Py_ssize_t size) noexcept nogil
@cython.locals(total=cython.uint, power=cython.uint)
cdef unsigned int hash_word(const unsigned char* word, Py_ssize_t length) noexcept nogil
@cython.locals(power=cython.uint)
cdef unsigned int letter_step(Py_ssize_t place) noexcept nogil
@cython.locals(window=cython.uint, count=cython.int)
cdef int find_grams(const unsigned char* word, Py_ssize_t length, int buckets, int* found) noexcept nogil
cdef void add_sketch(const unsigned char* word, Py_ssize_t length, int width, signed char* sketch) noexcept nogil
cdef unsigned int _padded(const unsigned char* word, Py_ssize_t length, Py_ssize_t place) noexcept nogil
@cython.locals(mixed=cython.uint)
cdef int _bucket(unsigned int code, unsigned long long buckets) noexcept nogil
