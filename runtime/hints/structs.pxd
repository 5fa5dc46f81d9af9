cdef enum:
    QUERY_WORDS = 32  # the heaviest of a query, which every feature sees
    SPELT_BYTES = 24  # of a word, which its trigrams cover
    BUCKET_BITS = 12
    MAX_TRIGRAMS = 2048  # of a text
    LANES = 8  # query words that a word is compared with at once
    BLOCK = 64  # places that are searched for a run of words at once

# In the order of `ranker.FEATURES`.
cdef enum:
    BM25, COVERAGE, WORD_PAIRS, NAME_PRECISION, NAMES_IDENTIFIER, LEADS_WITH_NAME, TRIGRAMS
    QUERY_SPELT_IN_OPENING, NAME_SPELT_IN_QUERY, LENGTH, SHORTNESS
    COSINE, QUERY_MEANT_IN_OPENING, QUERY_MEANT_IN_NAME, NAME_MEANT_IN_QUERY
    FEATURE_COUNT

cdef struct Term:
    long long start, mentions
    int size, capacity, documents, last_slot

cdef struct Fingerprint:
    unsigned long long[2] trigrams
    unsigned long long[6] strong, negative
    float spelling_step, meaning_step
    float[2] padding  # to two cache lines

# A query's words' fingerprints, field by field, as vector instructions want them.
cdef struct Fingerprints:
    unsigned long long[2][QUERY_WORDS] trigrams
    unsigned long long[6][QUERY_WORDS] strong, negative
    float[QUERY_WORDS] spelling_step, meaning_step

# Of one word to LANES of a query's.
cdef struct Likeness:
    float[LANES] spelling, meaning

# A word of a query.
cdef struct Token:
    const unsigned char* letters
    int length, term  # -1 if no document holds it
    float weight
    bint is_literal  # it is matched as it stands, and has no say in the vector

# A query in a batch: from its first token, its words and then its whole identifiers.
cdef struct Request:
    Py_ssize_t first, words, identifiers, found_end
    bint starts_upper

cdef struct Found:
    int slot
    double score

# The tokens of one stem.
cdef struct QueryTerm:
    long long key
    int token, meaning, number  # its first token; that one's vector, or -1; its place among the heaviest, or 0
    double emphasis, weight

cdef struct QueryWord:
    int stem
    float share
    unsigned int followers  # a bit for each query word that comes right after it

# A document with its cheap features.
cdef struct Candidate:
    int slot
    float[FEATURE_COUNT] values

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* value)
