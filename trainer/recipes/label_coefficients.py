"""Fit label search's coefficients and cutoffs: python -m trainer.recipes.label_coefficients DATA -o FOLDER

Each search lists its nominees and one more candidate, "no answer", whose score is the cutoff. So one fit both
orders suggestions and learns when to make none.
"""

import argparse
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from formats import container
from formats.files import write_atomically
from formats.tensor import Tensor
from runtime.encoder.model import Encoder
from runtime.labels.coefficients import BUNDLED
from runtime.labels.features_kernel import FEATURES, LETTER_FEATURES
from runtime.labels.index import LabelIndex
from runtime.loading import load, resolve
from trainer.job.task import Body
from trainer.menu.cutoffs import LENGTHS
from trainer.ranker import listwise
from trainer.ranker.listwise import Listing
from trainer.recipes.files import write_pinned
from trainer.recipes.label_properties import generated_sets, switching_sets
from trainer.recipes.label_searches import Search, SearchSet, catalogs, label_sets, stray_sets, unrelated_sets

MAX_GROWTH = 0.03  # of a cutoff with the logarithm of the number of labels; more empties large catalogs
SHARPNESS = 28.0  # from a score, which is on the scale of a cosine, to a logit
PENALTY = 300.0
FOLLOWING_PENALTY = 10_000.0  # keeps the bundled coefficients, which serve any model, near those of `labels`
CAUTION = 2.0  # how much more a search with no answer counts with the small model or none, which know less
CUTOFF_FEATURES = (*(f"cutoff {words}" for words in range(1, LENGTHS + 1)), "cutoff growth")
USUAL_MENU, SMALL_MENU, LARGE_MENU = 150, 20, 2000  # labels
# Where the fit starts, and stays for what no search shows: no set has weights.
PRIOR = {"other_number": -0.5, "popularity": 0.005, "certain_popularity": 0.005, "named": 0.2}
PRIOR_OF_LETTERS = PRIOR | {"words": 0.7, "rough_words": 0.45, "context_words": 0.55, "covering_words": 0.2}
PRIOR_OF_MEANING = PRIOR | {"cosine": 0.45, "asked": 0.35, "own": 0.2, "remainder": 0.3, "opposed": -0.5}
PRIOR_OF_MEANING |= dict.fromkeys(CUTOFF_FEATURES[:-1], 0.4) | {"translated": -0.1}
# What each set counts for, by its kind. Any other counts for 1.
WEIGHTS = {
    "keywords": 3.0, "unrelated": 0.3, "unrelated command": 0.05, "stray": 3.0,
    "request": 0.6, "unfinished": 0.1, "two typos": 0.1, "whole word": 0.0, "switch off": 1.0, "reverse": 0.6,
    "shortened": 0.15, "named": 0.25,
    "real-typos": 30.0, "prefixes": 30.0, "clinc150": 2.5, "banking77": 2.5,
    "reworded": 2.0, "synonym": 3.5, "opposite": 3.5, "none": 0.3,
    "foreign settings": 0.3, "foreign palette": 0.5, "foreign none": 0.3,
}  # fmt: skip


def all_sets(data: Path, model: Encoder) -> list[SearchSet]:
    real, judged = list(catalogs(data)), list(label_sets(data))
    commands = [one for one in judged if one.kind in ("prefixes", "opposite")]
    generated = [each for one in real for each in generated_sets(one, LabelIndex(one.items, model))]
    generated += [each for one in commands for each in switching_sets(one)]
    return [*real, *judged, *generated, *unrelated_sets(real), *stray_sets(data, [*real, *judged])]


def listings_of(sets: Iterable[SearchSet], model: Encoder | None) -> Iterator[tuple[str, Listing]]:
    """Each with the name of its catalog."""
    width = len(FEATURES if model else LETTER_FEATURES)
    for one in sets:
        index, weight = LabelIndex(one.items, model), WEIGHTS.get(one.kind, 1)
        for search in one.searches if weight else ():
            if listing := _listing(index, search, width):
                yield one.catalog, listing._replace(weight=weight / len(one.searches))


def _listing(index: LabelIndex, search: Search, width: int) -> Listing | None:
    """None unless suggestions decide the search: its answer is one of them, or it should get none."""
    words, measured = index.measure(search.text, allow=search.among)
    rows = {key: row for key, row in measured.items() if len(row) == width}
    direct = measured.keys() - rows.keys()
    if search.relevant:
        is_decided = bool(search.relevant & rows.keys()) and not search.relevant & direct
    else:
        is_decided = bool(rows) and not direct
    if not is_decided:
        return None
    table = np.zeros((len(rows) + 1, width + len(CUTOFF_FEATURES)))
    table[:-1, :width] = [list(row.values()) for row in rows.values()]
    table[-1, width + min(words, LENGTHS) - 1] = 1
    table[-1, -1] = math.log(len(search.among or index) / USUAL_MENU)
    return Listing(
        SHARPNESS * table, np.array([*(key in search.relevant for key in rows), not search.relevant])
    )


def cautious(listings: Iterable[tuple[str, Listing]]) -> list[Listing]:
    return [one._replace(weight=one.weight * (CAUTION if one.relevant[-1] else 1)) for _, one in listings]


def fit_letters(listings: Sequence[Listing]) -> dict[str, float]:
    """Without a model the cutoff is a fixed one."""
    cutoffs = dict.fromkeys(CUTOFF_FEATURES[:-1], 0.5) | {CUTOFF_FEATURES[-1]: 0.0}
    bounds = {name: (value, value) for name, value in cutoffs.items()}
    return listwise.fit(
        listings,
        LETTER_FEATURES + CUTOFF_FEATURES,
        PRIOR_OF_LETTERS | cutoffs,
        FOLLOWING_PENALTY,
        bounds=bounds,
    )[0]


def fit_meaning(
    listings: Sequence[Listing], prior: Mapping[str, float] = PRIOR_OF_MEANING, penalty: float = PENALTY
) -> dict[str, float]:
    bounds = {CUTOFF_FEATURES[-1]: (0.0, MAX_GROWTH)}
    return listwise.fit(listings, FEATURES + CUTOFF_FEATURES, prior, penalty, bounds=bounds)[0]


def with_fit(model: Encoder, fitted: Mapping[str, float]) -> Body:
    """The model's body, with these coefficients and cutoffs. A cutoff is met at two sizes of menu."""
    cutoffs = []
    for name in CUTOFF_FEATURES[:-1]:
        small, large = (
            fitted[name] + fitted.get(CUTOFF_FEATURES[-1], 0) * math.log(size / USUAL_MENU)
            for size in (SMALL_MENU, LARGE_MENU)
        )
        growth = math.log((1 - small) / (1 - large)) / math.log(LARGE_MENU / SMALL_MENU)
        cutoffs.append((1 - (1 - small) * SMALL_MENU**growth, growth))
    return model.to_map() | {
        "suggestions": {name: fitted[name] for name in FEATURES if name in fitted},
        "short_cutoffs": Tensor.from_array("fp32", cutoffs[:-1]).to_map(),
        "cutoff": cutoffs[-1][0],
        "cutoff_growth": cutoffs[-1][1],
    }


def write_model(model: Encoder, body: Body, path: Path) -> None:
    file = container.pack(
        model.kind,
        model.feature_version,
        body,
        provenance=model.provenance,
        evaluation=model.evaluation,
        level=19,
    )
    write_pinned(path, file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has catalogs/ and labels/")
    parser.add_argument("-o", "--output", type=Path, required=True, help="for the files of runtime/models/")
    parser.add_argument("--tables", type=Path, help="where label_models wrote (default: the bundled models)")
    arguments = parser.parse_args()
    large, small = (
        resolve(
            load(arguments.tables / f"{name}.riido", unverified=True) if arguments.tables else name,
            ["encoder"],
        )
        for name in ("labels", "labels-32k")
    )
    sets = all_sets(arguments.data, large)
    letters = fit_letters(cautious(listings_of(sets, None)))
    of_large = fit_meaning([listing for _, listing in listings_of(sets, large)])
    of_small = fit_meaning(cautious(listings_of(sets, small)), of_large, FOLLOWING_PENALTY)
    arguments.output.mkdir(parents=True, exist_ok=True)
    write_model(large, with_fit(large, of_large), arguments.output / "labels.riido")
    # The small model has no bytes to spare. Its coefficients are the bundled ones, as for menus' own models.
    body = with_fit(small, of_small)
    del body["suggestions"]
    write_model(small, body, arguments.output / "labels-32k.riido")
    lines = [f"{name} {letters.get(name, 0)} {of_small.get(name, 0)}\n" for name in FEATURES]
    write_atomically(
        arguments.output / Path(BUNDLED).name, "".join(["feature letters meaning\n", *lines]).encode()
    )


if __name__ == "__main__":
    main()
