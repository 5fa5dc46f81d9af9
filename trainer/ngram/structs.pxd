from runtime.ngram.structs cimport ORDER

cdef enum:
    KEY_BYTES = 15
    OPENS = 1   # no byte comes before it
    HELD_OUT = 2
    LENGTH_SHIFT = 4
    LEVELS = 14   # lengths 0 to ORDER

# The longest n-gram that starts at one position. Records sort by their bytes.
cdef struct Record:
    unsigned char gram[ORDER]   # padded with zeros
    unsigned char shape         # its length, then flags
    unsigned char previous, repeats

# An n-gram in a finished part of the trie.
cdef struct Entry:
    unsigned char symbol, mark
    unsigned char priority   # of keeping its successors; 0 if it has none
    unsigned char parent_priority

# An n-gram whose records are still arriving.
cdef struct OpenGram:
    long long occurrences, openings
    unsigned long long preceding[4]   # the set of bytes before it
    int successors
    unsigned char[256] symbols, priorities
    long long counts[256]
