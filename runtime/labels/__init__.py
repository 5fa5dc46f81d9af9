"""Search over short labels: exact, as you type, with typos, and by meaning.

Indexing: `synonyms` adds aliases, `letters` folds a text, `inverted` posts its `terms` and marks
them in a `grid`, and `embeddings` keeps its `meaning`. `searcher` runs a search's stages, and `structs.pxd`
declares what they pass along:

1. `reader` chooses a reading of the query (`spellings`, `wording`, `completion`), which `query` cuts into
   pieces. `matcher` has `expansion` find the terms that each may stand for (`edits` prices the typos) and
   `accumulator` credit the names that hold them; `abbreviation` reads the query as a whole.
2. `ranking` nominates labels by letters and by meaning, and `features` measures them, with `similarity`.
3. `scorer` gives a direct match its band, and any other label its features times the `coefficients`.
4. `ranking` lists those that pass the cutoff, the user's `choices` go first, and `spans` marks the letters.

To add:
- a feature of a suggestion: its field in `features.pxd`, and its value in `features_kernel.py`. Then
  refit with `trainer.recipes.label_coefficients`.
- another form of a character: `characters.py`. Another spelling of a word or a query: `spellings.py`.
  Raise `engine.LAYOUT` with either, if names are read differently.
- another way to shorten a name: a move in `Abbreviation._advance`, which the traits in `read` must let by.
- another kind of match: a search in `expansion_kernel.Expander` that marks its finds with a new `MatchFlag`
  (`structs.pxd`; any above CLEAN is inexact). `matcher_kernel._suits_context` says whether contexts may have
  it. In `scorer_kernel`, `_kind` turns it into a `Kind`, and `_is_doubtful` and `_needs_support` say how far
  to trust it. A new `Kind` goes at the same place in `hit.MATCHES`, and in the table of docs/labels.md.

Start with the oracle, `tests/runtime/labels/reference.py`.
"""

from runtime.kernels import select_kernels

select_kernels(__path__)
