"""Search over short labels: exact, as you type, with typos, and by meaning.

Indexing: `letters` folds a text, `inverted` posts its `terms`, and `embeddings` gives it a vector.
Searching: `searcher` runs the rest in turn. `query` cuts the text into pieces, `expansion` finds the terms
that each may stand for (`edits` prices the typos), `accumulator` credits the names that hold them, and
`scorer` scores those. `structs.pxd` declares the records that they pass along.

A new kind of match is a search in `expansion_kernel.Expander` that marks its finds with a new `Flaw`, a line
in `scorer_kernel._kind` that turns the flaw into a `Kind`, and that kind's name in `hit.MATCHES`. Another
spelling of a character needs only `characters.py`. `tests/runtime/labels/reference.py` is the oracle.
"""

from runtime.kernels import select_kernels

select_kernels(__path__)
