"""Search over short labels: exact, as you type, with typos, and by meaning.

Labels are read into `letters`, whose terms `names` files in a `lexicon`; `meanings` gives each a vector.
The `searcher` then runs the other kernels in turn: `query` cuts the text into pieces, `matcher` finds the
terms that each may stand for (`slips` prices the typos), `tally` credits the labels that hold them, `judge`
scores those, and `spans` marks the winners. `layout.pxd` declares the records that they pass along.
"""

from runtime.kernels import select_kernels

select_kernels(__path__)
