"""The optional parts of an encoder that label search reads: polarity, and cutoffs for short queries."""

import json
import random

import numpy as np
import pytest

import runtime
from formats import container
from formats.encoder import POLARITY_STEP, POLARITY_WIDTH
from formats.errors import FormatError
from formats.tensor import Tensor
from runtime.loading import from_bytes
from tests import frozen
from trainer.encoder.bags import hashes_of
from trainer.encoder.packing import pack
from trainer.encoder.student import Shape, Student

# The first column says "off", and negates. The second says "hidden".
SIDES = {
    "enable": (-1, 0),
    "disable": (1, 0),
    "turn on": (-1, 0),
    "turn off": (1, 0),
    "un": (1, 0),
    "stop": (0.9, 0),
    "show": (0, -1),
    "hide": (0, 1),
    "turn": (0, 0.1),
    "wifi": (0.1, 0.1),
    "it": (0, 0),
    "unit": (0, 0),
}


def body(**changes):
    hashes = hashes_of(word.encode() for word in SIDES)
    student = Student.random(Shape(meaning_width=8), hashes, np.random.default_rng(0))
    rows = np.zeros((len(SIDES), POLARITY_WIDTH))
    rows[student.rows_of(hashes), :2] = np.rint(np.array(list(SIDES.values())) / POLARITY_STEP / 8)
    polarity = {
        "rows": Tensor.from_array("int8", rows).to_map(),
        "scales": Tensor.from_array("uint8", [8] * len(SIDES)).to_map(),
        "negation": Tensor.from_array("fp32", np.eye(POLARITY_WIDTH)[0]).to_map(),
    }
    return pack(student) | {"polarity": polarity | changes}


def loaded(fields):
    return from_bytes(container.pack("encoder", 1, fields))


def naive_side(text):
    words, total, sign, units = text.split(), np.zeros(2), 1, 0
    while words:
        count = 2 if " ".join(words[:2]) in SIDES else 1
        unit, words = " ".join(words[:count]), words[count:]
        units += 1
        if unit in SIDES:
            total += sign * np.array(SIDES[unit])
        elif unit.startswith("un") and unit[2:] in SIDES and len(unit) > 4:
            total += sign * (np.array(SIDES["un"]) / 4 - SIDES[unit[2:]])
        sign = 1 - 2 * np.clip(SIDES.get(unit, [0])[0], 0, 1)
    return total / np.sqrt(total @ total + 0.25 * max(units - 3, 1) ** 3)


def test_particles_prefixes_and_negations_choose_a_side():
    polarity = loaded(body()).polarity
    for query, same, reverse in [
        (b"turn on wifi", b"enable wifi", b"disable wifi"),
        (b"turn off wifi", b"disable wifi", b"enable wifi"),
        (b"unhide it", b"show it", b"hide it"),
        (b"stop hide", b"show", b"hide"),
    ]:
        assert polarity.agreement_of(query, same) > 0.4 > -0.4 > polarity.agreement_of(query, reverse)
    assert polarity.agreement_of(b"unit", b"disable") == polarity.agreement_of(b"", b"disable") == 0


def test_agreement_equals_the_naive_rule():
    polarity, rng = loaded(body()).polarity, random.Random(0)
    words = [*SIDES, "on", "off", "unshow", "unwifi", "unknown", "u", "설정", "x" * 40]
    for _ in range(500):
        query, name = (" ".join(rng.choices(words, k=rng.randint(0, 6))) for _ in range(2))
        expected = naive_side(query) @ naive_side(name)
        assert polarity.agreement_of(query.encode(), name.encode()) == pytest.approx(expected, abs=0.06)


def test_short_queries_have_cutoffs_of_their_own_where_the_model_has_them():
    long = body() | {"cutoff": 0.5, "cutoff_growth": 0.5}
    assert {loaded(long).cutoff(4, words) for words in range(4)} == {0.75}
    model = loaded(long | {"short_cutoffs": Tensor.from_array("fp32", [[0.25, 0], [0, 1]]).to_map()})
    assert [model.cutoff(8, 1), model.cutoff(8, 2), model.cutoff(4, 3), model.cutoff(4)] == [
        0.25,
        0.875,
        0.75,
        0.75,
    ]
    assert model.to_map()["polarity"] == long["polarity"]
    assert model.nbytes == loaded(long).nbytes + 16


@pytest.mark.parametrize(
    "fields",
    [
        body(scales=Tensor.from_array("uint8", [1]).to_map()),
        body(rows=Tensor.from_array("int8", np.zeros((len(SIDES), 64))).to_map()),
        body(negation=Tensor.from_array("fp32", [1e30] * POLARITY_WIDTH).to_map()),
        body() | {"short_cutoffs": Tensor.from_array("fp32", [[0.5, -0.5]]).to_map()},
        body() | {"short_cutoffs": Tensor.from_array("fp32", [[2, 0]]).to_map()},
        body() | {"overrule_margin": -1.0},
    ],
)
def test_values_that_do_not_fit_are_refused(fields):
    with pytest.raises(FormatError):
        loaded(fields)


def test_a_stored_model_of_the_second_analyser_with_every_field_gives_its_recorded_answers():
    answers = json.loads((frozen.FOLDER / "encoders/version-2.json").read_bytes())
    model = runtime.load(frozen.FOLDER / "encoders/version-2.riido", sha256=answers["sha256"])
    np.testing.assert_allclose(model.encode(answers["vectors"]), list(answers["vectors"].values()), atol=1e-4)
    for query, name, agreement in answers["agreements"]:
        assert model.polarity.agreement_of(query.encode(), name.encode()) == pytest.approx(
            agreement, abs=1e-4
        )
    assert [model.cutoff(100, words) for words in (1, 2, 3)] == pytest.approx(answers["cutoffs"], abs=1e-5)
    assert (model.feature_version, model.schema.overrule_margin) == (2, 0.125)
