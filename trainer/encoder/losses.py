"""The contrastive loss on unit vectors."""

import numpy as np

from trainer.encoder.student import Floats

# A cosine that no temperature turns into any probability; it hides a pair from a softmax.
MASKED = -10.0


def softmax(cosines: Floats, temperature: float) -> Floats:
    """Each row as probabilities."""
    shares = cosines - cosines.max(axis=1, keepdims=True)
    shares *= 1 / temperature
    np.exp(np.maximum(shares, -50, out=shares), out=shares)  # smaller values are slow to multiply
    shares /= shares.sum(axis=1, keepdims=True)
    return np.asarray(shares)


def contrastive_loss(
    vectors: Floats, wanted: Floats, mask: Floats, no_answer: float, temperature: float
) -> tuple[float, Floats]:
    """The queries' mean cross entropy over the documents, and the gradient of its sum for `vectors`.

    :param vectors: the queries, then the documents.
    :param wanted: queries by documents. A row of zeros wants the cosine `no_answer` to win.
    :param mask: what is added to the cosines.
    """
    queries, documents = np.split(vectors, [len(wanted)])
    cosines = np.pad(queries @ documents.T + mask, [(0, 0), (0, 1)], constant_values=no_answer)
    wanted = np.column_stack([wanted, ~wanted.any(axis=1)])
    shares = softmax(cosines, temperature)
    slopes = (shares * wanted.sum(axis=1, keepdims=True) - wanted)[:, :-1] / temperature
    loss = -float(np.vdot(wanted, np.log(shares))) / len(wanted)
    return loss, np.concatenate([slopes @ documents, slopes.T @ queries])
