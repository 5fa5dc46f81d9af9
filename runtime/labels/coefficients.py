"""The coefficients of a suggestion's features: a model's own, or else the bundled ones."""

from __future__ import annotations

import os
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from runtime import models

if TYPE_CHECKING:
    from runtime.encoder.model import Encoder

BUNDLED = os.path.join(os.path.dirname(models.__file__), "label-coefficients.txt")


class LabelCoefficients(NamedTuple):
    """For a search that reads letters alone, and for one that also reads meaning."""

    letters: dict[str, float]
    meaning: dict[str, float]


def coefficients_of(model: Encoder | None) -> LabelCoefficients:
    own = model and model.schema.suggestions
    return bundled()._replace(meaning=own) if own else bundled()


@cache
def bundled() -> LabelCoefficients:
    """The file has a heading, then a line for each feature: its name and its two coefficients."""
    with open(BUNDLED, encoding="utf-8") as file:
        rows = [line.split() for line in file][1:]
    return LabelCoefficients(*({row[0]: float(row[column]) for row in rows} for column in (1, 2)))
