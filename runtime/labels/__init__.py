"""Search over short labels: exact, as you type, with typos, and by meaning.

A search passes through the kernels in this order: `query` cuts it into pieces, `matcher` finds the terms
that each piece may stand for, `tally` credits the labels that hold them, and `ranking` orders those.
"""

from runtime.kernels import select_kernels

select_kernels(__path__)
