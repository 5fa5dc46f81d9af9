# The records and flags that the label kernels share.

cdef extern from * nogil:
    int trailing_zeros "__builtin_ctzll" (unsigned long long bits)
    int count_bits "__builtin_popcountll" (unsigned long long bits)

cdef enum:
    # A letter's code: its folded character, its accent, and where it stands.
    CHARACTER = 0x1FFFFF
    ACCENT_SHIFT = 21
    ACCENT = 0x3E00000
    ENDS_WORD = 0x4000000
    BEFORE_GAP = 0x8000000      # a space or punctuation follows; the parts of camelCase have none
    UNSPACED = 0x10000000       # of a script without spaces, where each syllable is a word
    IS_SYMBOL = 0x20000000

    MAX_TERM = 64               # letters; a longer word is cut into several
    MAX_WORDS = 32              # of a query, one for each bit of a mask
    GRID_DEPTH = 20             # the letters of a term that the sieve sees
    CLASSES = 32                # it knows a letter by its low five bits, which tell a to z apart
    CHUNK = 128                 # 64-bit lanes of a row that it takes at a time
    LEVELS = 40                 # of quality, into which matches are sorted

cdef enum:
    # Where a term stands.
    IN_NAME = 0
    IN_CONTEXT = 1

cdef enum:
    # Which matches a pass credits, and to which names.
    LEADERS                     # the whole query, to the likeliest names that it begins
    MAJOR
    MINOR                       # a short word, unless whole and in a name, to names that have a longer one

cdef enum:
    # Whether the visible labels have a word as typed, do not, or have nothing like it either.
    KNOWN, UNKNOWN, LOST

cdef enum:
    # How a match falls short.
    UNFINISHED = 1
    TYPO = 2
    DOUBTFUL = 4                # a typo that is far-fetched, or in a word that the labels do have
    INFIX = 8
    INITIALS = 16
    FORBIDDEN = 32              # more typos than the caller allows

cdef struct Letter:
    unsigned int code
    int start                   # the characters of the original text that it came from
    int stop

cdef struct Label:              # what a slot holds
    int name                    # its aliases are the names that follow
    int names
    float rarity

cdef struct Name:               # a label, or one alias
    int slot
    int first_letter
    int letters
    int characters
    Py_ssize_t text_hash
    float obscurity             # orders the names that a query begins: their rarity, or else their length
    unsigned char is_alias
    unsigned char has_digits

cdef struct Posting:
    int name
    int slot
    int offset                  # where the term starts in the name, in letters and in words
    unsigned char word          # at most MAX_WORDS
    unsigned char glued_before  # as "Pal" and "Pay" are in "PayPal"
    unsigned char glued_after

cdef struct Run:
    int start
    int size

cdef struct Term:
    int first_code
    unsigned char length
    unsigned char head          # the length of its first word
    unsigned char gap_after_head
    Run postings[2]             # IN_NAME, IN_CONTEXT

cdef struct Candidate:
    int term
    bint is_close               # it misses one letter at most

cdef struct Piece:              # one word of the query, or neighbours run together
    unsigned int* codes
    int length
    int offset
    unsigned int words          # a mask
    bint is_open                # the user may still be typing it
    bint is_short               # of three letters at most, beside a longer word

cdef struct Alignment:
    int cost
    int edits
    int length                  # of the term's part that was matched

cdef struct Match:              # a piece of the query, read as (part of) a term
    Posting* postings[2]
    int posting_counts[2]
    unsigned int asked          # the piece's words
    int offset                  # the piece's
    int skipped                 # letters of the term before the match
    int length
    int words                   # of the term that it touches
    int cost
    int flaws
    bint is_short               # the piece is
    int following               # the next match of the same quality

cdef struct Account:            # what one search has found in one name; masks are of query words
    unsigned int found
    unsigned int rough          # found unfinished, misspelt or inside a word
    unsigned int in_context
    unsigned int taken          # the name's own words that are claimed
    int letters
    int cost
    int last_claim
    unsigned char drift         # how far the farthest claim lies from its place in the query
    unsigned char flaws

cdef struct Claim:              # letters of a name that a match accounts for
    int match
    int offset
    Account before

cdef enum:
    # The kinds of hit, as `hit.MATCHES` names them.
    BY_MEANING, BY_SOME_WORDS, BY_CONTEXT, BY_INFIX, BY_TYPO, BY_ACRONYM, BY_WORDS, BY_PREFIX, BY_ALIAS, BY_LABEL

cdef struct Verdict:            # what the letters say of one label
    double score                # a direct match's final score, or else the evidence to blend with meaning
    int kind
    int name
    int order                   # among equal scores
    bint is_direct
    bint is_certain             # shown whatever the cutoff
    bint is_forbidden

cdef struct Wording:            # a label's distinct words, as the model reads them: its own, then the others
    int first
    int own
    int count
