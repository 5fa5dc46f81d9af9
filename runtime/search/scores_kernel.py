"""Scores for rows of features."""

from __future__ import annotations

from collections.abc import Sequence


def weigh(rows: Sequence[float], coefficients: Sequence[float]) -> list[float]:
    """:param rows: one after another, each as long as `coefficients`."""
    width, scores = len(coefficients), []
    for row in range(len(rows) // width):
        total = 0.0
        for column in range(width):
            total += coefficients[column] * rows[row * width + column]
        scores.append(total)
    return scores
