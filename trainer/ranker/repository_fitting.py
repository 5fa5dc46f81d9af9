"""Fits each set of coefficients that orders a repository, one upon the other."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formats.errors import InputError
from runtime.repo.features import FILE_FEATURES, FUNCTION_FEATURES, HISTORY_FEATURES, LONG, SETS
from runtime.repo.ranking import Coefficients, ScoredFile, result_rows, weights
from runtime.repo.repository import Repository
from trainer.ranker.listwise import Floats, Listing, fit
from trainer.ranker.questions import Question, Target

RIVALS = 120  # of a right passage: the likeliest others
FORGIVENESS = 0.1
# Many folders have no history, so this share of each question's weight is shown without it.
WITHOUT_HISTORY = 0.3
AGAINST_REPEATS = 0.6

Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]

_FILE, _REPEAT = FUNCTION_FEATURES.index("file"), SETS["results"].index("repeat")
_KEPT_WITHOUT_HISTORY = ~np.isin(FILE_FEATURES, HISTORY_FEATURES)


class Observation(NamedTuple):
    """What one search chose among, with the right answers.

    :ivar owners: for each passage of the leading files, its file's row.
    :ivar answers: for each target that is in a leading file, its passages.
    :ivar is_by_file: the question's answers are whole files, so a second result from one is of no use.
    """

    length: float
    file_rows: NDArray[np.float32]
    kinds: Ints
    right_files: Flags
    passage_rows: NDArray[np.float16]
    owners: Ints
    heads: Ints
    answers: list[Flags]
    is_by_file: bool
    weight: float = 1.0


def observe(repository: Repository, question: Question) -> Observation | None:
    """None if the search misses every answer."""
    tree, ranking = repository.measure(question.text)
    right = np.isin([tree.path(file) for file in ranking.files], [target.path for target in question.targets])
    if not right.any():
        return None
    slots = [slot for file in ranking.leading.values() for slot in file.slots]
    places = [(file.entry.path, *file.ranges[passage][2:4]) for file, passage in map(tree.locate, slots)]
    # Beside an edited function, other lines are mostly its imports.
    targets = [target for target in question.targets if target.is_function] or question.targets
    answers = [np.array([_answers(target, *place) for place in places]) for target in targets]
    return Observation(
        ranking.length,
        np.array(ranking.file_rows, np.float32).reshape(len(right), -1),
        np.array([0 if tree.is_source(file) else tree.kinds[file] for file in ranking.files]),
        right,
        np.concatenate(list(ranking.function_rows.values())).astype(np.float16).reshape(len(slots), -1),
        np.array([ranking.files.index(file) for file, one in ranking.leading.items() for _ in one.slots]),
        np.array([head for file in ranking.leading.values() for head in file.heads]),
        [found for found in answers if found.any()],
        not question.edits,
    )


def _answers(target: Target, path: str, first: int, last: int) -> bool:
    return target.is_met_by(path, first, last) and (
        not target.edited or any(first <= line <= last for line in target.edited)
    )


def fit_repository(
    seen: Sequence[Observation], start: Coefficients, prior: Coefficients, penalty: float
) -> tuple[Coefficients, list[float]]:
    """Each of `features.SETS`, and the loss of the last after each step.

    :param start: chooses each right passage's rivals.
    :param prior: what the L2 penalty holds the coefficients near.
    """
    if not any(one.answers for one in seen):
        raise InputError("no search finds a file that its commit changed; mine the history again")
    fitted: dict[str, Mapping[str, float]] = dict(start)
    steps = {"shortlist": _files, "files": _files, "functions": _functions, "results": _results}
    for name, listings in steps.items():
        features = [*SETS[name], *(LONG + feature for feature in SETS[name])]
        found = [
            listing._replace(rows=_with_length(listing.rows[:, : len(SETS[name])], one.length))
            for one in seen
            for listing in listings(one, fitted)
        ]
        fitted[name], curve = fit(found, features, prior.get(name, {}), penalty, forgiveness=FORGIVENESS)
    return fitted, curve


def _files(one: Observation, _: Coefficients) -> Iterator[Listing]:
    answers = list(np.eye(len(one.right_files), dtype=bool)[one.right_files])
    yield from _each_answer(one.file_rows, answers, one.weight * (1 - WITHOUT_HISTORY))
    yield from _each_answer(one.file_rows * _KEPT_WITHOUT_HISTORY, answers, one.weight * WITHOUT_HISTORY)


def _functions(one: Observation, coefficients: Coefficients) -> Iterator[Listing]:
    rows, scores = _scored_passages(one, coefficients)
    kept = np.any(one.answers, axis=0) if one.answers and not one.is_by_file else np.zeros(len(rows), bool)
    kept[np.argsort(-scores)[:RIVALS]] = True
    yield from _each_answer(
        rows[kept], [found[kept] for found in one.answers if found[kept].any()], one.weight
    )


def _results(one: Observation, coefficients: Coefficients) -> Iterator[Listing]:
    numbers, rows = results_of(one, coefficients)
    answers = [np.isin(one.heads[numbers], one.heads[found]) for found in one.answers]
    if one.is_by_file:
        answers = [found & (np.cumsum(found) == 1) for found in answers]
    for listing in _each_answer(rows, [found for found in answers if found.any()], one.weight):
        yield listing
        if one.is_by_file:  # A softmax hardly sees a repeat that pushes an answer from third place to fourth.
            kept = listing.relevant | (listing.rows[:, _REPEAT] > 0)
            yield Listing(listing.rows[kept], listing.relevant[kept], listing.weight * AGAINST_REPEATS)


def results_of(one: Observation, coefficients: Coefficients) -> tuple[Ints, Floats]:
    """The numbers of the passages that would be results, and their rows."""
    rows, scores = _scored_passages(one, coefficients)
    files = []
    for owner in dict.fromkeys(one.owners.tolist()):
        own = np.flatnonzero(one.owners == owner)
        parts = own.tolist(), one.heads[own].tolist(), scores[own].tolist()
        files.append(ScoredFile(float(rows[own[0], _FILE]), int(one.kinds[owner]), *parts))
    numbers, found = result_rows(sorted(files, key=lambda file: -file.score))
    return np.array(numbers), np.array(found, np.float64).reshape(len(numbers), -1)


def _scored_passages(one: Observation, coefficients: Coefficients) -> tuple[Floats, Floats]:
    """Their rows, with their files' scores by these coefficients, and their own scores."""
    rows = one.passage_rows.astype(np.float64)
    rows[:, _FILE] = (one.file_rows @ weights(coefficients, "files", one.length))[one.owners]
    return rows, rows @ weights(coefficients, "functions", one.length)


def _each_answer(rows: NDArray[np.floating], answers: list[Flags], weight: float) -> Iterator[Listing]:
    """Every answer must beat what is wrong, and no answer is another's rival."""
    for found in answers:
        kept = found | ~np.any(answers, axis=0)
        yield Listing(rows[kept].astype(np.float64), found[kept], weight / len(answers))


def _with_length(rows: Floats, length: float) -> Floats:
    return np.hstack([rows, rows * length])
