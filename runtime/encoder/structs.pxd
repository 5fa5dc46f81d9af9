cdef enum:
    MAX_WIDTH = 1024  # as in formats.encoder
    MAX_WORDS = 512  # of a text; the rest are not read
    BLOCK_SLOTS = 512  # whose signs are compared at once
    LINE = 8  # 64-bit words, with a bit for each of those
    PLANES = 12  # bits of a count of columns, in threes
    PREFIX_BITS = 13
    SIEVE_BITS = 14
    SPARE = 8  # rows are unpacked eight bytes at a time, so this much room follows a row of codes

# A word's vector is this, followed by int8 codes: a meaning part and a sketch part, each with its step.
cdef struct Word:
    unsigned int hash
    int known
    float meaning_step, sketch_step, norm, document_weight, query_weight

# Where a line of signs starts in its block, and all ones if it is to be inverted.
cdef struct Line:
    long long start, flip

cdef struct Text:
    const unsigned char* letters
    Py_ssize_t length
    bint is_normalised
