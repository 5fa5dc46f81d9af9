"""Ordering code for a query: BM25, the rankers, and the index around them."""

from runtime.kernels import select_kernels

select_kernels(__path__)
