"""Losses on unit vectors. Each gives its mean over the rows, and the gradient of their sum."""

import numpy as np

from trainer.encoder.student import Floats

# A cosine that no temperature turns into any probability; it hides a pair from a softmax.
HIDDEN = -10.0


def softmax(cosines: Floats, temperature: float) -> Floats:
    """Each row as probabilities."""
    shares = cosines - cosines.max(axis=1, keepdims=True)
    shares *= 1 / temperature
    np.exp(np.maximum(shares, -50, out=shares), out=shares)  # smaller values are slow to multiply
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def cross_entropy(cosines: Floats, targets: Floats, temperature: float) -> tuple[float, Floats]:
    """Of each row's softmax against its row of `targets`, which adds up to 1, or to 0 to be left out."""
    gradient = softmax(cosines, temperature)
    loss = -np.einsum("ij,ij->", targets, np.log(gradient)) / len(cosines)
    gradient *= targets.sum(axis=1, keepdims=True)
    gradient -= targets
    gradient *= 1 / temperature
    return float(loss), gradient


def pull(vectors: Floats, targets: Floats) -> tuple[float, Floats]:
    """One minus each row's cosine with its target. A zero target pulls nothing."""
    return 1 - float(np.einsum("ij,ij->", vectors, targets)) / len(vectors), -targets


def through_cosines(gradient: Floats, queries: Floats, documents: Floats) -> Floats:
    """The gradient for the queries and then the documents, given that for `queries @ documents.T`."""
    return np.concatenate([gradient @ documents, gradient.T @ queries])
