"""Text to words: the models' analysers, and the protocol's simpler tokens."""

import runtime.kernels  # noqa: F401 (refuses uncompiled kernels)
from runtime.text.analysers import NEWEST

normalise = NEWEST.normalise
