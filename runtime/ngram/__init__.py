"""The byte-level n-gram model: text scores, compression and query completion."""

from runtime.kernels import select_kernels

select_kernels(__path__)
