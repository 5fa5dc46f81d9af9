# The records and flags that the label kernels share.

cdef enum Code:                 # a letter: its folded character, its accent, and where it stands
    CHARACTER = 0x1FFFFF
    ACCENT_SHIFT = 21
    ACCENT = 0x3E00000
    ENDS_WORD = 0x4000000
    BEFORE_GAP = 0x8000000      # a space or punctuation follows; the parts of camelCase have none
    UNSPACED = 0x10000000       # of a script without spaces, where each syllable is a word
    IS_SYMBOL = 0x20000000

cdef enum:
    MAX_TERM = 64               # letters; a longer word is cut into several
    MAX_WORDS = 32              # of a query, one for each bit of a mask
    GRID_DEPTH = 20             # the letters of a term that the filter sees
    CLASSES = 32                # it knows a letter by its low five bits, which tell a to z apart
    CHUNK = 128                 # 64-bit lanes of a row that it takes at a time
    LEVELS = 40                 # of quality, into which expansions are sorted

cdef enum Field:                # where a term stands
    IN_NAME, IN_CONTEXT

cdef enum Stage:                # which expansions a pass credits, and to which names
    COMPLETIONS                 # the whole query, to the likeliest names that it begins
    MAJOR
    MINOR                       # a short word, unless whole and in a name, to names that have a longer one

cdef enum Presence:             # the visible labels have a word as typed, do not, or have nothing like it either
    KNOWN, UNKNOWN, LOST

cdef enum Flaw:                 # how an expansion falls short
    UNFINISHED = 1
    MISSPELT = 2
    DOUBTFUL = 4                # a typo that is far-fetched, or in a word that the labels do have
    INSIDE = 8
    INITIALS = 16
    FORBIDDEN = 32              # more typos than the caller allows

cdef enum Kind:                 # of hit, as `hit.MATCHES` names them
    MEANING, PARTIAL, CONTEXT, INFIX, TYPO, ACRONYM, WORDS, PREFIX, ALIAS, EXACT

cdef struct Letter:
    unsigned int code
    int start, stop             # the characters of the original text that it came from

cdef struct Label:              # what a slot holds
    int name, names             # its aliases are the names that follow
    float rarity

cdef struct Name:               # a label, or one alias
    int slot, first_letter, letters, characters
    Py_ssize_t text_hash
    float obscurity             # orders the names that a query begins: their rarity, or else their length
    unsigned char is_alias, has_digits

cdef struct Posting:
    int name, slot
    int offset                  # where the term starts in the name, in letters and in words
    unsigned char word          # at most MAX_WORDS
    unsigned char glued_before, glued_after  # as "Pal" and "Pay" are in "PayPal"

cdef struct Run:
    int start, size

cdef struct Term:
    int first_code
    unsigned char length, head, gap_after_head  # its head is its first word
    Run postings[2]             # by Field

cdef struct Candidate:
    int term
    bint is_close               # it misses one letter at most

cdef struct Piece:              # one word of the query, or neighbours run together
    unsigned int* codes
    int length, offset
    unsigned int words          # a mask
    bint is_open                # the user may still be typing it
    bint is_short               # of three letters at most, beside a longer word

cdef struct Alignment:
    int cost, edits, length     # the length is of the term's part that was matched

cdef struct Expansion:          # a piece of the query, read as (part of) a term
    Piece* piece
    Posting* postings[2]
    int posting_counts[2]
    int skipped, length         # letters of the term before the match, and in it
    int words                   # of the term that it touches
    int cost, flaws
    int following               # the next expansion of the same level

cdef struct Accumulator:        # what one search has found in one name; masks are of query words
    unsigned int found, rough, in_context  # rough is unfinished, misspelt or inside a word
    unsigned int taken          # the name's own words that are claimed
    int letters, cost, last_claim
    unsigned char drift         # how far the farthest claim lies from its place in the query
    unsigned char flaws

cdef struct Claim:              # letters of a name that an expansion accounts for
    int expansion, offset
    Accumulator before

cdef struct LetterScore:        # what the letters say of one label
    double score                # a direct match's final score, or else the evidence to blend with meaning
    int kind, name
    int order                   # among equal scores
    bint is_direct
    bint is_certain             # shown whatever the cutoff
    bint is_forbidden

cdef struct WordList:           # a label's distinct words, as the model reads them: its own, then the others
    int first, own, count

cdef inline bint is_digit(unsigned int code) noexcept nogil:
    return 48 <= code & CHARACTER <= 57
