"""The float student against the runtime, and its steps against numerical gradients."""

import copy

import numpy as np
import pytest

from formats import container
from runtime.loading import from_bytes
from runtime.text.analysers import NEWEST
from trainer.encoder.bags import Bags
from trainer.encoder.learner import Learner
from trainer.encoder.losses import contrastive_loss
from trainer.encoder.packing import pack
from trainer.encoder.student import DOCUMENT, QUERY, Shape, Student, unit_rows

QUERIES = ["how to read a file", "profle", "write write config"]
DOCUMENTS = ["def read_file(path): return open(path).read()", "Profile 설정", "writeConfig " + "x" * 40, ""]
BAGS = Bags.of(QUERIES + DOCUMENTS)
SHAPES = [
    Shape(meaning_width=64, grams=40, positions=4, repeats=2),
    Shape(precision="int8", meaning_width=24, sketch_width=40, weighted=(DOCUMENT, QUERY)),
    Shape(precision="int8", meaning_width=16, sketch_width=16, grams=9, weighted=()),
]


def student_of(shape):
    generator = np.random.default_rng(0)
    student = Student.random(shape, BAGS.hashes[::2], generator)
    for values in (student.log_positions, student.log_repeats, student.log_weights[-1]):
        values += generator.normal(0, 0.3, values.shape)
    for side in shape.weighted:
        student.log_weights[:, side] += generator.normal(0, 0.3, len(student.log_weights))
    student.gram_norm = 0.7
    return student


def exported(student):
    return from_bytes(container.pack("encoder", NEWEST.version, pack(student)))


def loss_and_gradient(vectors):
    wanted = np.diag(np.float32([1, 1, 0, 0]))[:3]  # the last query has no answer
    return contrastive_loss(vectors, wanted, np.zeros_like(wanted), 0.25, 0.5)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_packed_file_gives_the_students_vectors(shape):
    student = student_of(shape)
    learner = Learner(student, BAGS)
    learner.straight_through = True
    encoder = exported(student)
    served = np.concatenate([encoder.encode(QUERIES, query=True), encoder.encode(DOCUMENTS)])
    np.testing.assert_allclose(learner.forward(BAGS, 3).vectors, served, atol=0.01)
    assert encoder.nbytes == shape.nbytes(len(student.hashes))
    assert shape.words_within(encoder.nbytes) == len(student.hashes)


@pytest.mark.parametrize("shape", SHAPES)
def test_unpacking_and_packing_again_keeps_the_model(shape):
    encoder = exported(student_of(shape))
    again = Student.unpack(encoder)
    assert again.shape == shape
    np.testing.assert_allclose(exported(again).encode(DOCUMENTS), encoder.encode(DOCUMENTS), atol=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_step_follows_the_numerical_gradient(shape):
    before = student_of(shape)
    after = copy.deepcopy(before)
    learner = Learner(after, BAGS)
    forward = learner.forward(BAGS, 3)
    learner.step(forward, loss_and_gradient(forward.vectors)[1], 0.01, 0.01)

    probe = Learner(before, BAGS)

    def downhill(values):
        slopes = np.zeros_like(values)
        for index in np.ndindex(values.shape):
            for nudge in (-0.02, 0.02):
                values[index] += nudge
                slopes[index] -= np.sign(nudge) * loss_and_gradient(probe.forward(BAGS, 3).vectors)[0]
                values[index] -= nudge
        return slopes

    for name in ("words", "grams"):
        moved = (getattr(after, name) - getattr(before, name))[:3]
        expected = downhill(getattr(before, name)[:3])
        clear = np.linalg.norm(expected, axis=1) > 1e-4
        assert ((unit_rows(moved) * unit_rows(expected)).sum(axis=1)[clear] > 0.99).all()
    for name in ("log_weights", "log_positions", "log_repeats"):
        moved, expected = getattr(after, name) - getattr(before, name), downhill(getattr(before, name))
        assert (moved * expected > -1e-9).all()
    assert (after.words != before.words).any()
    assert (after.log_weights[-1] != before.log_weights[-1]).all()


def test_selecting_and_thinning_keep_words_in_order():
    def texts(bags):
        return [
            [bags.words[word] for word in bags.ids[a:b]]
            for a, b in zip(bags.starts, bags.starts[1:], strict=False)
        ]

    chosen = BAGS.select([2, 6, 1, 2])
    assert texts(chosen) == [[b"write", b"config"], [], [b"profle"], [b"write", b"config"]]
    assert chosen.counts.tolist() == [2, 1, 1, 2, 1]
    thinned = texts(BAGS.with_dropout(np.full(len(BAGS), 0.5), np.random.default_rng(0)))
    assert thinned != texts(BAGS)
    for kept, whole in zip(thinned, texts(BAGS), strict=True):
        assert kept == [word for word in whole if word in kept]
        assert bool(kept) == bool(whole)
