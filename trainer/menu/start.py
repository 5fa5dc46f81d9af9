"""A menu's model before training: what a general model knows, cut down to what this menu needs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from runtime.encoder.model import Encoder
from trainer.encoder.bags import Bags
from trainer.encoder.start import principal_axes
from trainer.encoder.student import DOCUMENT, QUERY, Floats, Shape, Student, row_norms, unit_rows
from trainer.menu.cutoffs import CUTOFF_BYTES
from trainer.menu.examples import Example, Menu, query_vectors
from trainer.menu.plan import COMPACT_BUDGET, MenuPlan
from trainer.menu.typos import MIN_LETTERS, deletions

WIDTH = 256
MEANING_WIDTHS = {"ternary": 80, "int8": 24}
# From this budget, there is room to keep the general model's width and its character table.
ROOMY_BUDGET = 2_000_000
# The general model's lightest words, such as "how" and "my", would weigh much as unknown ones.
FUNCTION_WORDS = 60
# How much directions that matter to English at large count, beside those that matter to the menu.
GENERAL_SHARE = 0.1
# Breaks the tie between labels that have the same words in another order.
FIRST_WORD_LOG_WEIGHT = 0.3


def starting_student(
    menu: Menu,
    examples: Sequence[Example],
    no_match: Sequence[Example],
    general: Encoder | None,
    plan: MenuPlan,
) -> Student:
    """A student whose rows have about length 1."""
    generator = np.random.default_rng(plan.seed)
    source = Student.unpack(general) if general else None
    budget = plan.budget or COMPACT_BUDGET
    shape = _shape(plan, budget, source)
    room = shape.words_within(budget - CUTOFF_BYTES)
    own = np.append(
        _own_words(menu, examples, source, room), Bags.of(query.text for query in no_match).hashes
    )
    own = own[:room]
    if general and source:
        student = _inherit(source, _centres(menu, examples, general), shape, own, room, generator)
    else:
        student = Student.random(shape, own, generator)
    student.log_positions[0] = FIRST_WORD_LOG_WEIGHT
    return student


def _shape(plan: MenuPlan, budget: int, source: Student | None) -> Shape:
    width = MEANING_WIDTHS[plan.precision]
    shape = Shape(
        precision=plan.precision,
        meaning_width=width,
        sketch_width=WIDTH - width,
        weighted=(DOCUMENT, QUERY),
        tied=True,
        positions=2,
    )
    if source and budget >= ROOMY_BUDGET:
        kept = source.shape
        roomy = replace(
            shape, meaning_width=kept.meaning_width, sketch_width=kept.sketch_width, grams=kept.grams
        )
        return roomy if roomy.nbytes(0) <= budget / 2 else shape
    return shape


def _own_words(
    menu: Menu, examples: Sequence[Example], source: Student | None, room: int
) -> NDArray[np.uint32]:
    """Words by how often they occur and how well they point to one label.

    Labels' words come first, but for half of the room, which is kept for the examples' words.
    """
    numbers = np.arange(len(menu.labels))
    bags = Bags.of([*menu.labels, *menu.texts, *(example.text for example in examples)])
    answers = np.concatenate([numbers, numbers, [example.answers[0] for example in examples]])
    by_label = csr_array(
        (np.ones(len(bags.ids)), (bags.ids, answers[bags.owners])), (len(bags.words), len(numbers))
    )
    uses = bags.spread()
    worth = uses * np.sqrt((by_label.max(axis=1).toarray().ravel() + 0.5) / (uses + 1))
    in_label = bags.select(numbers).spread() > 0
    in_example = bags.select(np.arange(2 * len(numbers), len(bags))).spread() > 0
    kept = np.zeros(len(uses), bool)
    kept[np.lexsort((-worth, ~in_example))[: room // 2]] = True
    order = np.lexsort((-worth, ~in_label, ~kept))
    return bags.hashes[order[~_typos(bags, in_label, uses, source)[order]]]


def _typos(
    bags: Bags, in_label: NDArray[np.bool_], uses: NDArray[np.integer], source: Student | None
) -> NDArray[np.bool_]:
    """Which words are misspelt label words. With a row of its own, one would count as well spelt."""
    words = [word.decode(errors="ignore") for word in bags.words]
    labelled = {short for word in np.flatnonzero(in_label) for short in deletions(words[word])}
    near = [
        word.isascii() and len(word) >= MIN_LETTERS and bool(labelled & deletions(word)) for word in words
    ]
    english = source.rows_of(bags.hashes) >= 0 if source else uses > 2
    return np.asarray(np.array(near, bool) & ~english & ~in_label)


def _centres(menu: Menu, examples: Sequence[Example], general: Encoder) -> Floats:
    """Where each label and its examples lie in the general model's meaning part."""
    sums = np.zeros((len(menu.labels), general.width), np.float32)
    np.add.at(sums, [example.answers[0] for example in examples], query_vectors(general, examples))
    return unit_rows((unit_rows(sums) + general.encode(menu.texts))[:, : general.schema.meaning_width])


def _inherit(
    source: Student,
    centres: Floats,
    shape: Shape,
    own: NDArray[np.uint32],
    room: int,
    generator: np.random.Generator,
) -> Student:
    """Spare rows go to the words nearest the labels, which makes synonyms work with no example of them."""
    basis = _basis(centres, source.words, shape.meaning_width, generator)
    length = np.median(row_norms(source.words)) if len(source.words) else 1
    words = source.words @ basis / length
    wanted = [own]
    if len(own) < room:
        aims = (centres @ basis)[:: len(centres) // 1000 + 1]
        closeness = np.concatenate([(part @ aims.T).max(axis=1) for part in np.array_split(words, 16)])
        for order, count in ((source.log_weights[:-1, QUERY], FUNCTION_WORDS), (-closeness, room)):
            wanted.append(source.hashes[np.argsort(order, kind="stable")[:count]])
    hashes = list(dict.fromkeys(np.concatenate(wanted).tolist()))[:room]
    student = Student.random(shape, np.array(hashes, np.uint32), generator)
    rows = source.rows_of(student.hashes)
    known = np.flatnonzero(rows >= 0)
    student.words[known] = words[rows[known]]
    student.log_weights[known] = source.log_weights[rows[known], QUERY, None]
    if shape.grams:
        student.grams, student.gram_norm = source.grams @ basis, float(source.gram_norm / length)
    return student


def _basis(centres: Floats, words: Floats, width: int, generator: np.random.Generator) -> Floats:
    """The directions that tell the labels apart best."""
    if width == words.shape[1]:
        return np.eye(width, dtype=np.float32)
    sample = unit_rows(words[::10])
    spread = centres.T @ centres / len(centres) + GENERAL_SHARE * sample.T @ sample / max(len(sample), 1)
    return principal_axes(spread, width, generator)
