# The features of a suggestion. A model names its coefficients as these fields are named.

cdef struct LetterFeatures:
    float words                 # the share of the query that the name has as typed
    float rough_words           # the same for words that are unfinished or misspelt, less their typos
    float context_words         # the same for words of the context
    float covering_words        # all those, times the share of the name that they cover
    float rare_words            # the share of the query that is rare words which the name has
    float name_in_query         # the name is covered, and the query has more
    float named                 # the query holds the whole name, whose words no other name has
    float correction            # it has every word if a real word is corrected
    float nonword_correction    # the same for any other word
    float other_number          # it has a number, and not the query's
    float popularity            # the logarithm of its weight, in thousands
    float certain_popularity    # the same in units, where it need not pass the cutoff
    # Shares of the query that are not found, but resemble a word of the name. Only nominees have them.
    float compounds             # the name's word is the start or the end of the query's
    float shortened             # it abbreviates the query's, as St does Saint; 1 if that explains both texts

cdef struct MeaningFeatures:
    float cosine
    float cosine_squared
    float words_cosine          # the cosine, times the share of the query that the letters found
    float context_cosine        # the cosine of a name that has a context
    float translated            # the cosine of a translated name and a query that was not
    float foreign               # the query was translated, and its several readings meet more by chance
    float foreign_cosine
    # Word by word.
    float asked                 # how near each word of the query is to its nearest in the name or context
    float rare_asked            # the same, where words that few labels have weigh most
    float displaced             # the part of that from words which another label is named by
    float last_asked            # the same for the last word, which is often what the query is about
    float own                   # how near each word of the name is to the query
    float shared                # the share of the query that the name has, in some form
    float remainder             # the cosine, times how near the words are that only one has
    float unknown_asked         # the share of the query that the model has no words for
    float unknown_corrected     # that share, if the name corrects it: such words mean little by themselves
    float unknown_own           # the cosine, times that share of the name
    float length                # the logarithm of the name's number of words
    float long_own, long_length # `own` and `length`, times how many words share the query's weight
    float sentence_shared       # `shared`, as far as the query is a sentence
    # Sides, as of "on" and "off".
    float agreed, opposed       # the cosine, times how far they take the same side, or opposite ones
    float rest_agreed           # how far the words that they do not share take the same side
    float switched              # but for its verb, the name is what the query switches: "hide ruler", Show ruler
    float switched_back         # `switched`, on opposite sides
    float undoing               # the query negates what the name undoes: "mute off", Unmute
    float negated               # it negates the name's first word: "mute off", Mute
    float undone                # it has that word with a negating prefix: "unhide", Hide
