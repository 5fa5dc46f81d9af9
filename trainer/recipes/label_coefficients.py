"""Fit the coefficients of label suggestions: python -m trainer.recipes.label_coefficients DATA -o FOLDER"""

import argparse
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from runtime.encoder.model import Encoder
from runtime.labels.coefficients import BUNDLED, bundled
from runtime.labels.features_kernel import FEATURES, LETTER_FEATURES
from runtime.labels.index import LabelIndex
from runtime.loading import resolve
from trainer.ranker import listwise
from trainer.ranker.listwise import Listing
from trainer.recipes.label_searches import SearchSet, older_sets

SHARPNESS = 15.0  # from a score, which is on the scale of a cosine, to a logit
PENALTY = 100.0


def listings_of(
    sets: Iterable[SearchSet], model: Encoder | None, features: Sequence[str]
) -> Iterator[Listing]:
    """Of the searches whose answer is a suggestion that was scored by these features."""
    for one in sets:
        index = LabelIndex(one.items, model)
        for search in one.searches:
            measured = index.measure(search.text, allow=search.among)
            rows = {key: row for key, row in measured.items() if len(row) == len(features)}
            if search.relevant & rows.keys() and not search.relevant & (measured.keys() - rows.keys()):
                table = SHARPNESS * np.array([list(row.values()) for row in rows.values()])
                yield Listing(
                    table, np.array([key in search.relevant for key in rows]), 1 / len(one.searches)
                )


def fitted(
    sets: Iterable[SearchSet], model: Encoder | None, features: Sequence[str], prior: Mapping[str, float]
) -> dict[str, float]:
    return listwise.fit(list(listings_of(sets, model, features)), features, prior, PENALTY)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has labels/")
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    sets = list(older_sets(arguments.data))
    letters = fitted(sets, None, LETTER_FEATURES, bundled().letters)
    meaning = fitted(sets, resolve("labels", ["encoder"]), FEATURES, bundled().meaning)
    lines = [f"{name} {letters.get(name, 0)} {meaning.get(name, 0)}\n" for name in FEATURES]
    arguments.output.mkdir(parents=True, exist_ok=True)
    (arguments.output / Path(BUNDLED).name).write_text("".join(["feature letters meaning\n", *lines]))


if __name__ == "__main__":
    main()
