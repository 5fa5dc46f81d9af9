cdef enum:
    ORDER = 13
    PHRASE_LENGTHS = 5
    NONE = -1
    CONCENTRATION = 0   # factors 1 to 3 are for the discounts of counts of 1, 2, and 3 or more
    RECENCY = 4
    FACTORS = 5
    OWN_ROWS = 3
    MAX_ROWS = 5
    MAX_STAGES = 31

cdef enum Source:
    TABLE, CACHE, PHRASE

# What one source knows about the bytes that have followed one context.
cdef struct Context:
    int total
    int degree   # the number of distinct successors
    int ones     # successors counted once
    int twos     # successors counted twice
    int first    # where the source keeps the successors
    int latest   # the most recent successor, or NONE
    int count    # of the byte just read; set when the source advances

# A source's contexts at one position, shortest first.
cdef struct Contexts:
    int depth
    Context at[ORDER]

# All that the table alone needs to read on.
cdef struct Position:
    Contexts contexts
    unsigned long long classes   # of the last bytes, four bits each, the latest lowest

cdef struct Factors:
    float at[FACTORS]

# One Dirichlet step: posterior = (count - discount + recency + passed * prior) * scale.
cdef struct Stage:
    Context* context
    Source source
    int rows[MAX_ROWS]   # whose product is its factors
    Factors factors
    float discounts[4]   # by count, from 0
    float recency, passed, scale
    double prior

# An n-gram in the table. Its parts lie together, so that a lookup costs one trip to memory.
cdef struct Gram:
    unsigned char symbol, mark
    unsigned short offset   # of its first successor, from that of its block of 256

# An n-gram in the online cache, with the statistics of its successors.
cdef struct Node:
    int child, sibling
    unsigned short total, degree, ones, twos
    unsigned char symbol, count, latest

# A byte that may extend a completion, and the probability of the completion so far.
cdef struct Branch:
    double probability
    int parent
    unsigned char byte

# A branch that has been followed.
cdef struct Step:
    Branch branch
    Position position
