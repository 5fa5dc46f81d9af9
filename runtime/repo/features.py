"""The names of what is measured in a repository, in the order of the columns that hold it.

A model has a set of coefficients for each list. A name with `LONG` before it is added as the query nears the
length of an issue.
"""

from runtime.hints.ranker import FEATURES

LONG = "long."
FILE_KINDS = (
    "source",
    "header",
    "test",
    "example",
    "docs",
    "changelog",
    "data",
    "generated",
    "translation",
    "manifest",
)
# What a query may call each kind of file. The model says how like these its words are.
KIND_WORDS = {
    "test": "test spec fixture",
    "example": "example sample demo benchmark",
    "docs": "documentation docs documented readme guide tutorial",
    "changelog": "changelog",
    "data": "config configuration workflow ci docker",
    "translation": "translation locale",
    "manifest": "dependencies requirements version pinned bump",
}

MATCH_FEATURES = ("bm25", "coverage", "word_pairs", "name_precision", "length", "shortness", "cosine")

# Measured for every file. Each is the root of a sum, but for the first three.
FILE_SIGNALS = (
    "bm25",  # of the whole file, over the best file's
    "subject_bm25",  # the same, for the subject's words alone
    "name_bm25",  # the same, of its path alone
    "hits",  # its share of the passages that are best for the whole query, by their ranks
    "holds_identifier",  # the query's identifiers of several parts; rare ones count more
    "declares_identifier",
    "declares_word",  # the query's capitalised words
    "declares_subject_word",  # any word of the subject
    "declares_called",  # names that the query calls, or puts in backticks or after a dot
    "path_in_query",  # its name, with the extension
    "place",  # a path or frame leads to it
    "first_place",  # the same, the innermost frame most
    "module_in_query",  # as `models.query` names models/query.py
    "shares_runs",  # of the query's words, which few other passages hold
    "like_commits",  # changed by the commits whose messages are most like the subject
)
KIND_FEATURES = (
    *FILE_KINDS,
    # How near the query comes to one of a kind's words: in any word, in its first or last, and as a whole.
    *(f"{kind}.{name}" for kind in KIND_WORDS for name in ("named", "framing", "cosine")),
)
SHORTLIST_FEATURES = FILE_SIGNALS + KIND_FEATURES
FILE_FEATURES = (
    *SHORTLIST_FEATURES,
    "best_cosine",  # of its passages, to the subject
    "best_bm25",  # of its passages, over the best file's
    "name_early",  # how early in the subject the words of its name stand
    "name_whole",  # whether all do
    "size",  # the logarithm of its words
    "mentioned",  # the logarithm of the files that mention its name
    "changes_in_50",  # the logarithm of its changes among the newest commits
    "changes_in_500",
    "changes",
    "siblings",  # the logarithm of the candidates of its folder and suffix, unless it is source code
    "other.bm25",  # again, for a file that is not source code
    "other.name_whole",
    "other.path_coverage",
    "other.size",
    # A passage's features: of its best passage, of its path, and of the list of names that it declares.
    *(f"{part}.{name}" for part in ("passage", "path", "symbols") for name in FEATURES),
)
HISTORY_FEATURES = ("like_commits", "changes_in_50", "changes_in_500", "changes")

# Of each passage of the likeliest files. The first are clues, which few passages have.
FUNCTION_CLUES = (
    "name_in_subject",  # the name that it declares. All of these count for less the more passages share them
    "name_called",
    "name_with_owner",  # as in `Ledger.post`
    "constructs_called",  # it is the constructor of a type that the query calls
    "holds_subject_identifier",
    "holds_identifier",  # the rarest of the others
    "holds_called",
    "shares_runs",
    "at_place",  # it holds the line of a frame or link
    "first_frame",  # a frame in its file has its name, the innermost most
)
FUNCTION_FEATURES = (
    *FUNCTION_CLUES,
    "file",  # its file's score
    "file_passages",  # the logarithm of their number, which offsets it
    "is_best",  # of its file, by the coefficients of passages
    "owner_in_subject",  # the type around it
    "owner_in_text",
    "is_function",
    "is_type",
    "is_later_part",  # of a long function
    "lines",  # the logarithm of the whole function's
    "share_of_longest",
    "opens_file",
    "relative_bm25",  # over the best in its file
    "relative_whole_bm25",
    # A passage's cheap features, for the subject and for a longer query's whole text.
    *(f"{part}.{name}" for part in ("subject", "whole") for name in MATCH_FEATURES),
)

# Of each function as a result.
RESULT_FEATURES = (
    "file",
    "file_total",  # the logarithm of the chance that any function of its file is the answer
    "file_best",  # that of the likeliest
    "gap",  # by how much it is less likely than that one
    "repeat",  # its file has a better result
    "repeats",  # the logarithm of how many
    "kind_repeats",  # the same, for the files of its kind if that is not source code
)

SETS = {
    "shortlist": SHORTLIST_FEATURES,
    "files": FILE_FEATURES,
    "functions": FUNCTION_FEATURES,
    "results": RESULT_FEATURES,
}
