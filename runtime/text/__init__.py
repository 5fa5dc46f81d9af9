"""Text to words: the models' normalising step, and the protocol's simpler tokens."""

import runtime.kernels  # noqa: F401 (refuses uncompiled kernels)
from runtime.text.folding import normalise

__all__ = ["normalise"]
