# The features of a suggestion. A model names its coefficients as these fields are named.

cdef struct LetterFeatures:
    float words                 # the share of the query that the name has as typed
    float rough_words           # the same for words that are unfinished or misspelt, less their typos
    float context_words         # the same for words of the context
    float covering_words        # all those, times the share of the name that they cover
    float name_in_query         # the name is covered, and the query has more
    float named                 # the query holds the whole name, whose words no other name has
    float correction            # it has every word if a real word is corrected
    float nonword_correction    # the same for any other word
    float other_number          # it has a number, and not the query's
    float popularity            # the logarithm of its weight, in thousands
    float certain_popularity    # the same in units, where it need not pass the cutoff

cdef struct MeaningFeatures:
    float cosine
    float asked, own            # how near each word of the query is to the name's nearest, and the reverse
    float remainder             # the cosine, times how near the words are that only one has
    float agreed, opposed       # the cosine, times how far they take the same side, or opposite ones
    float shared                # the share of the query that the name has, in some form
    float is_reverse            # the name is the reverse of the query
    float words_cosine          # the cosine, times the share of the query that the letters found
    float translated            # the cosine of a translated name and a query that was not
