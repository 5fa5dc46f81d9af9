cdef enum:
    QUERY_WORDS = 32  # the heaviest of a query, which every feature sees
    SPELT_BYTES = 24  # of a word, which its trigrams cover
    BUCKET_BITS = 12
    MAX_TRIGRAMS = 2048  # of a text
    BLOCK = 32  # scores that are compared with a floor at once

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

cdef struct QueryWord:
    int stem
    float share
    unsigned long long followers  # a bit for each query word that comes right after it
