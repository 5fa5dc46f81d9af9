"""A score is the sum of a candidate's features, each times the coefficient that a model gives its name."""

from __future__ import annotations

from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


def in_order(coefficients: Mapping[str, float], features: Sequence[str]) -> array[float]:
    """As a kernel reads them. A feature without a coefficient has no say."""
    return array("d", [coefficients.get(name, 0.0) for name in features])
