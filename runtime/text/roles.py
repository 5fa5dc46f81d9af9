"""What a character can be to a `Normaliser`."""

SEPARATOR = 1  # ends a word and is dropped
LOWER = 2
DIGIT = 3
CASELESS = 4  # part of a word, and never a reason to split one
UPPER = 5  # may start a new word inside an identifier
ALONE = 6  # a word by itself
IGNORED = 7  # dropped without ending the word
JOINED = 8  # makes one word with its neighbours of this role, and with no others
PAIRED = 9  # a word by itself, and one more with each neighbour of this role
