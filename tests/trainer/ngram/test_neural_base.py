import math

import jax
import numpy as np
import pytest

import runtime
from formats.ngram import NEURAL_SHAPES


@pytest.fixture(scope="module")
def model(train_ngram, prose):
    return train_ngram(prose(6000), neural=True, neural_steps=25, budget=700_000)


def test_the_runtime_s_network_equals_the_trainer_s(prose):
    from runtime.ngram.neural import Network
    from trainer.ngram.neural import logits, quantised

    rng = np.random.default_rng(0)
    base = quantised({name: rng.normal(0, 0.1, shape) for name, shape in NEURAL_SHAPES.items()})
    weights = {
        name: codes.to_array() * scales.to_array()[:, None] for name, (codes, scales) in base.matrices.items()
    }
    text = np.frombuffer(prose(96), np.uint8)
    expected = np.asarray(jax.jit(lambda: jax.nn.softmax(logits(weights, text[None, 31:95])))())
    assert Network(base).probabilities_of(text.tobytes())[48:] == pytest.approx(
        expected[0, range(16, 64), text[48:]], rel=1e-3
    )


def test_the_base_has_learnt_and_fits_the_budget(model, prose):
    assert model.size <= 700_000
    assert -np.log2(model.network.probabilities_of(prose(2000, seed=1))).mean() < 4.5


@pytest.mark.parametrize("adapt", [False, True])
@pytest.mark.parametrize("size", [0, 47, 48, 800])
def test_probabilities_stay_normalised_and_causal(model, prose, size, adapt):
    context = prose(size, seed=1)
    probabilities = model.next_probabilities(context, adapt)
    assert probabilities.sum() == pytest.approx(1, abs=1e-6)
    cost = model.scores(context + b"Q and later bytes", adapt)[size]
    assert cost == pytest.approx(-math.log2(probabilities[ord("Q")]), abs=1e-3)


def test_it_rescores_but_does_not_compress(model):
    assert len(model.rescore("some text")) == 9 and model.bits_per_byte("") == 0
    for method in (model.compress, model.decompress):
        with pytest.raises(runtime.InputError, match="neural base"):
            method(b"text")


@pytest.mark.parametrize("settings", [{"log": True}, {"budget": 100_000}, {}])
def test_impossible_jobs_are_refused(train_ngram, settings):
    with pytest.raises(runtime.InputError, match="neural"):
        train_ngram("text", neural=True, **settings)
