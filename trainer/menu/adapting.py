"""Teaching a label model a menu's searches, by moving only the words that they and its labels use."""

from binascii import crc32
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from formats.tensor import Tensor
from runtime.encoder.model import Encoder
from runtime.encoder.text_kernel import MAX_TEXT_WORDS
from runtime.labels.index import LabelIndex
from runtime.lexicon.model import Lexicon
from runtime.loading import load
from trainer.encoder.bags import Ints
from trainer.encoder.packing import as_encoder, rounded
from trainer.encoder.student import HASH_BYTES, Floats, row_norms
from trainer.job.task import Body, Fitted
from trainer.menu import judging
from trainer.menu.examples import Example, Menu, answerable
from trainer.menu.rows import WordRows

TEMPERATURE = 0.1
# Draws a label towards its searches even where it leads already, which is what carries over to new ones.
ATTRACTION = 1.0
# The L2 penalty on a word that no label has. Moving it changes only the searches that hold it.
SEARCH_WORD_PENALTY = 0.2
# The lead in cosine by which a taught search's label overrules a better match of letters.
OVERRULE_MARGIN = 0.02
# How far a search should be above the cutoff or, if it should find nothing, below it.
CUTOFF_MARGIN = 0.2
RIVALS = 10
# After each round, the searches that still fail in a real index count this many times more.
ROUNDS, BOOST = 5, 4
TOLERATED_FAILURES = 0.01
STEPS, RATE = 40, 0.02
CHUNK = 500  # pairs whose vectors fit a cache


class _Contest(NamedTuple):
    """Pairs of a search and a label that is its answer or a rival, with the rival's head start in cosine."""

    searches: Ints
    labels: Ints
    is_answer: NDArray[np.bool_]
    head_starts: Floats


def adapt(
    start: Encoder, menu: Menu, examples: Sequence[Example], label_penalty: float, budget: int
) -> Fitted:
    """:param label_penalty: the L2 penalty on moving a label's words, which affects every search."""
    if not answerable(examples):
        return Fitted(start.to_map())
    texts = [*menu.texts, *(example.text for example in examples)]
    words, bags = _weighted_bags(start, texts)
    # A model that was fitted to a menu overrules for any search, and goes on doing so.
    overruling = {} if start.schema.fits_menu else _overruling(start, examples, budget - start.nbytes)
    room = budget - as_encoder(start.to_map() | overruling).nbytes
    rows, size = WordRows(start, words, room), len(menu.labels)
    mixing = rows.mixing(bags, size)
    in_label = bags[:size].sum(axis=0) > 0
    penalties = np.where(in_label, label_penalty, SEARCH_WORD_PENALTY).astype(np.float32)[:, None]
    weights = 1 + np.log([example.searches for example in examples])
    weights /= weights.mean()
    attractions = ATTRACTION * weights  # a boost must not drag labels further
    cutoffs = np.array([start.cutoff(size, len(example.text.split())) for example in examples])
    cutoffs += np.where([bool(example.answers) for example in examples], CUTOFF_MARGIN, -CUTOFF_MARGIN / 2)

    body, moves, curve = start.to_map(), np.zeros_like(rows.meanings), []
    rivals: list[dict[int, float]] = [{} for _ in examples]
    for done in range(ROUNDS):
        failing = _meet_rivals(menu.index(as_encoder(body)), examples, rivals, is_first=not done)
        if done and failing.mean() <= TOLERATED_FAILURES:
            break
        weights[failing] *= BOOST if done else 1
        # A typo or a prefix with a row would count as a real word, so only a failing search gets any.
        rows.admit(bags[size:].T @ (weights * failing))
        objective = _Objective(rows, mixing, _contest(examples, rivals), weights, attractions, cutoffs)
        curve += _descend(objective, rows, moves, penalties)
        body = rows.body(moves) | overruling
    return Fitted(body, curve)


def _overruling(start: Encoder, examples: Sequence[Example], room: int) -> Body:
    """Only taught searches may overrule letters, or `pas` would leave Paste for whatever it means."""
    commonest = sorted(answerable(examples), key=lambda example: -example.searches)
    keys = {crc32(start.analyser.normalise(example.text)) for example in commonest[: room // 2 // HASH_BYTES]}
    keys.update(start.taught or ())
    taught = Tensor.from_array("uint32", sorted(keys)).to_map()
    return {"overrule_margin": OVERRULE_MARGIN, "taught": taught} if keys else {}


def _weighted_bags(encoder: Encoder, texts: Sequence[str]) -> tuple[list[bytes], Any]:
    """The words that an index reads, which for a foreign text are English, and each text's share of them."""
    lexicon, numbers = cast(Lexicon, load("lexicon")), dict[bytes, int]()
    starts, columns, shares = [0], list[int](), list[float]()
    for text in texts:
        terms = [] if encoder.schema.fits_menu else lexicon.translate(text)
        read = [pair for source, english in terms for pair in english or [(source, 0.5)]]
        read = read or [(word, 1.0) for word in encoder.analyser.normalise(text).split()]
        bag = dict(sorted(read[:MAX_TEXT_WORDS], key=lambda pair: pair[1]))
        columns += [numbers.setdefault(word, len(numbers)) for word in bag]
        shares += bag.values()
        starts.append(len(columns))
    return list(numbers), csr_array(
        (np.array(shares, np.float32), columns, starts), (len(texts), len(numbers))
    )


def _meet_rivals(
    index: LabelIndex, examples: Sequence[Example], rivals: list[dict[int, float]], *, is_first: bool
) -> NDArray[np.bool_]:
    """Adds the labels that each search meets to its `rivals`, and says which searches fail."""
    failing = np.zeros(len(examples), bool)
    for number, (example, met) in enumerate(zip(examples, rivals, strict=True)):
        for hit in index.search(example.text, RIVALS, allow=example.among, cutoff=0):
            met.setdefault(int(hit.id), 0.0)
        shown = index.search(example.text, 2, allow=example.among)
        is_taken = bool(shown) and shown[0].match == "exact"  # no model can change that
        failing[number] = not (is_taken or judging.is_right(shown, example.answers))
        # Cosines do not show the lead that a label has by its letters.
        if failing[number] and shown and (not is_first or shown[0].match not in ("meaning", "partial")):
            met[int(shown[0].id)] = OVERRULE_MARGIN
    return failing


def _contest(examples: Sequence[Example], rivals: Sequence[dict[int, float]]) -> _Contest:
    pairs = [
        (number, label, label in example.answers, head_start)
        for number, (example, met) in enumerate(zip(examples, rivals, strict=True))
        for label, head_start in (met | dict.fromkeys(example.answers, 0.0)).items()
    ]
    return _Contest(*map(np.array, zip(*pairs, strict=True)))


class _Objective:
    """Each search must pick an answer out of its rivals and the cutoff, or with no answer the cutoff."""

    def __init__(
        self,
        rows: WordRows,
        mixing: Any,
        contest: _Contest,
        weights: Floats,
        attractions: Floats,
        cutoffs: Floats,
    ) -> None:
        self._mixing, self._contest, self._weights = mixing, contest, weights
        self._attractions = attractions
        self._spellings = mixing @ rows.sketches
        self._size = mixing.shape[0] - len(weights)
        self._cutoff_odds = np.exp(cutoffs / TEMPERATURE)

    def loss_and_gradient(self, meanings: Floats) -> tuple[float, Floats]:
        searches, labels, is_answer, head_starts = self._contest
        sums = np.hstack([self._mixing @ meanings, self._spellings])
        norms = row_norms(sums)
        vectors = sums / norms
        of_labels, of_searches = np.split(vectors, [self._size])
        chunks = (slice(first, first + CHUNK) for first in range(0, len(labels), CHUNK))
        cosines = [np.einsum("ij,ij->i", of_searches[searches[at]], of_labels[labels[at]]) for at in chunks]
        odds = np.exp((np.concatenate(cosines) + head_starts) / TEMPERATURE)
        total = np.bincount(searches, odds, len(of_searches)) + self._cutoff_odds
        right = np.bincount(searches, odds * is_answer, len(of_searches))
        right = np.where(right > 0, right, self._cutoff_odds)
        to_answers = ((self._weights + self._attractions) / right)[searches] * is_answer
        slopes = (odds * ((self._weights / total)[searches] - to_answers)).astype(np.float32)
        by_pair = csr_array((slopes, (searches, labels)), (len(of_searches), self._size))
        gradient = np.vstack([by_pair.T @ of_searches, by_pair @ of_labels])
        gradient -= np.einsum("ij,ij->i", gradient, vectors)[:, None] * vectors
        gradient *= (norms > 1e-8) / norms
        return float(np.log(total / right).mean()), self._mixing.T @ gradient[:, : meanings.shape[1]]


def _descend(objective: _Objective, rows: WordRows, moves: Floats, penalties: Floats) -> list[float]:
    """Adam on `moves`, in place, with one step size a row. Later steps see rows as the file rounds them."""
    mean, squares, curve = np.zeros_like(moves), np.zeros((len(moves), 1), np.float32), []
    for step in range(1, STEPS + 1):
        meanings = rows.moved(moves)
        loss, gradient = objective.loss_and_gradient(
            rounded(meanings, rows.precision) if 2 * step > STEPS else meanings
        )
        gradient = (gradient * rows.length + penalties * moves) * rows.is_stored[:, None]
        mean += 0.2 * (gradient - mean)
        squares += 0.05 * (np.square(gradient).mean(axis=1, keepdims=True) - squares)
        rate = RATE * (1 - (step - 1) / STEPS) / (1 - 0.8**step)
        moves -= rate * mean / (np.sqrt(squares / (1 - 0.95**step)) + 1e-6)
        curve.append(loss)
    return curve
