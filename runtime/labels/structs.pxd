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
    BLOCK = 8                   # 64-bit lanes of a row that it takes at a time
    MAX_TOKENS = 16             # words of each text that are compared one by one; twice as many translations
    MAX_TYPOS = 3               # in a word: it leaves the limits of `expansion_kernel` to decide
    LEVELS = 40                 # of quality, into which expansions are sorted

cdef enum Field:                # where a term stands
    IN_NAME, IN_CONTEXT

cdef enum Stage:                # which expansions a pass credits, and to which names
    MAJOR
    MINOR                       # a frequent word, or a short one unless whole and in a name, to names that have another

cdef enum Presence:             # the visible labels have a word as typed, do not, or have nothing like it either
    KNOWN, UNKNOWN, LOST
    SLIPPED                     # unknown, and taken for a single likely typo

cdef enum MatchFlag:                 # how a match falls short
    INFLECTED = 1               # the singular for a plural, or the reverse
    UNFINISHED = 2
    PLAIN = 3                   # the most flags of a match that may lead its band
    NUMBER_BEGUN = 4            # "1" for 12
    CLEAN = 7                   # the most flags of a match that has the very words typed, or their starts
    MISSPELT = 8
    FAR_FETCHED = 16
    REAL_WORD = 32              # what was typed is a word by itself, so it may be meant
    INSIDE = 64
    ABBREVIATED = 128
    INITIALS = 256              # an abbreviation by each word's first letter
    CONTRACTED = 512            # one that leaves letters out within a word
    FORBIDDEN = 1024            # more typos than the caller allows

cdef enum Fit:                  # of a match of all the query, from the worst; all but LOOSE share one band
    LOOSE
    LONGER_WORD                 # "egg" for Eggnog
    WHOLE_WORDS                 # for Duck egg
    START                       # for Egg salad, and "eg" for all that it begins

cdef enum Kind:                 # of hit, as `hit.MATCHES` names them
    MEANING, PARTIAL, CONTEXT, INFIX, TYPO, ACRONYM, WORDS, PREFIX, ALIAS, EXACT

cdef struct Letter:
    unsigned int code
    int start, stop             # the characters of the original text that it came from

cdef struct Label:              # what a slot holds
    double popularity           # the logarithm of its weight
    float rarity                # by the prior: from 0 for the most searched to 1, or negative without one
    int name, names             # its other names follow its own

cdef struct Name:               # a label or one alias, as written or respelt
    Py_ssize_t text_hash
    int slot, first_code, letters, characters
    int head, stem              # where a path's file name starts, and its length; else 0 and all the letters
    int alias                   # 0 for the label itself
    unsigned char is_respelt, is_other, has_digits  # "other" than the label as written
    unsigned char is_even       # its text has one character for each of its codes and each gap

cdef enum Location:                 # where a term stands in a name
    WORD = 0x3F                 # the words before it, at most MAX_WORDS
    GLUED_BEFORE = 0x40         # as "Pal" is in "PayPal"
    GLUED_AFTER = 0x80
    IS_HEAD = 0x100
    OFFSET_SHIFT = 9            # to the letters before it

cdef struct Posting:
    int name
    unsigned int location

cdef struct Run:
    int start, size

cdef struct Term:
    int first_code
    unsigned char length, head, gap_after_head  # its head is its first word
    Run postings[2]             # by Field

cdef struct Candidate:
    int term
    bint is_close               # it misses one letter at most

cdef struct Likeness:           # what the filter asks of a term
    int letters                 # of the piece, that are looked for
    int reach                   # how far one may have moved: 1 or 2
    int misses                  # how many may be missing: 1 to 3
    int shortest, longest
    bint may_go_on              # past `longest`, if it is close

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
    int cost, flags
    int following               # the next expansion of the same level

cdef enum Trait:                # rows of the names' grid
    HAS_LETTER = 0              # plus its class
    HAS_INITIAL = 32
    HAS_PAIR = 64               # in a word: a letter and the vowel after it, or any later consonant
    TRAITS = 576

cdef struct Step:               # one letter of a query that is read as an abbreviation
    unsigned int code
    int word
    int left_out                # the letters before it that a number stands for, as in "a11y"
    int trait, other_trait      # a name needs one of them
    int place                   # where it was found

cdef struct Accumulator:        # what one search has found in one name; masks are of query words
    unsigned int found, rough, in_context  # rough is unfinished, misspelt or inside a word
    unsigned int taken          # the name's own words that are claimed
    int last_claim
    short letters, folder_letters, cost, flags
    short shift                 # from the query to the name, of the last claim
    unsigned char drift         # how far the farthest claim lies from its place in the query
    unsigned char is_scattered  # the claims have different shifts

cdef struct Claim:              # letters of a name that an expansion accounts for
    int expansion, offset
    Accumulator before

cdef struct LetterScore:        # what the letters say of one label
    double score                # final for a direct match, and for a suggestion unless meaning is read
    int kind, name
    int order                   # among equal scores
    bint is_direct
    bint is_certain             # shown whatever the cutoff
    bint is_forbidden

cdef struct Token:              # a word as the model reads it, or one translation of a foreign word
    int word
    unsigned char weight        # its chance, of 255
    unsigned char share         # the same, relative to the likeliest translation
    unsigned char is_last       # of those translations
    signed char negation        # in hundredths: positive for "off" and "hide", negative for "on" and "show"

cdef struct Row:                # a label or one alias, as the model reads it
    int slot
    Run own, context            # tokens
    bint is_translated
    unsigned int undone         # the hash of "mute", if it starts with Unmute; or else 0
    signed char polarity[32]

cdef struct ComparedWord:       # of the query or of a row, beside the other's words
    float mass                  # its share of its text
    float nearest               # the cosine of the other's nearest word
    float in_context            # the same in the row's context
    float negation              # from -1 to 1
    float is_unknown
    unsigned int hash           # of its likeliest reading
    int partner                 # that nearest word

cdef struct Outcome:            # for one label, by letters and meaning
    double score
    int slot
    int alias                   # the one that matched, or 0 for the label itself
    bint is_shown
    bint may_follow             # it is shown only to fill a short list

cdef inline bint is_digit(unsigned int code) noexcept nogil:
    return 48 <= code & CHARACTER <= 57

cdef inline bint is_vowel(unsigned int code) noexcept nogil:
    return (0x2208222U >> code % 32) & (code & CHARACTER & ~31 == 96)  # aeiouy, without a branch

cdef inline int pair_trait(unsigned int earlier, unsigned int later) noexcept nogil:
    cdef unsigned int pair = earlier % CLASSES * CLASSES + later % CLASSES
    return HAS_PAIR + (pair * 0x9E3779B1U >> 23)
