from runtime.encoder.words_kernel cimport WordVectors


cdef struct Portrait:
    unsigned long long trigrams[2]
    unsigned long long strong[6]
    unsigned long long negative[6]
    float spelling_step
    float meaning_step


cdef void draw_spelling(Portrait* portrait, const unsigned char* word, Py_ssize_t length) noexcept nogil
cdef void draw_meaning(Portrait* portrait, WordVectors vectors, int word) noexcept nogil
cdef void compare(const Portrait* word, const Portrait* others, int count, float* spelling, float* meaning) noexcept nogil
