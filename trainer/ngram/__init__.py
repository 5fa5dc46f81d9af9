"""Training n-gram models: counting in shards, pruning to a budget, and fitting the mixing factors."""

from runtime.kernels import select_kernels

select_kernels(__path__)
