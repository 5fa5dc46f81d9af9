"""Trains the neural base with JAX, and quantises it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formats.errors import InputError, missing_extra
from formats.ngram import HEADS, LAYERS, NEURAL_SHAPES, WINDOW, NeuralBase
from formats.tensor import Tensor
from trainer.job.progress import progress
from trainer.ngram.corpus import TextCorpus

try:
    import jax
    import optax
except ModuleNotFoundError as error:
    raise missing_extra("neural", error) from None

BATCH_WINDOWS = 16
PEAK_RATE = 4e-3
STARTING_SPREAD = 0.04


def train_base(corpus: TextCorpus, held_out: Sequence[range], steps: int, seed: int) -> NeuralBase:
    rng = np.random.default_rng(seed)
    weights = {
        name: rng.normal(0, STARTING_SPREAD, shape).astype(np.float32)
        for name, shape in NEURAL_SHAPES.items()
    }
    schedule = optax.warmup_cosine_decay_schedule(0, PEAK_RATE, steps // 20, steps + 1)
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule, b2=0.99))

    def step(weights: Any, state: Any, windows: Any) -> tuple[Any, Any]:
        updates, state = optimiser.update(jax.grad(_loss)(weights, windows), state, weights)
        return optax.apply_updates(weights, updates), state

    step, state = jax.jit(step), optimiser.init(weights)
    text = np.memmap(corpus.file, np.uint8, "r")
    for starts in progress(_window_starts(corpus.size, held_out, steps, rng), "Training the neural base"):
        weights, state = step(weights, state, text[starts[:, None] + np.arange(WINDOW + 1)].astype(np.int32))
    return quantised(weights)


def logits(weights: Any, windows: Any) -> Any:
    states = weights["bytes"][windows] + weights["places"]
    for layer in range(LAYERS):
        inputs = jax.nn.standardize(states)
        queries, keys, values = (
            (inputs @ weights[f"{role}{layer}"]).reshape(*windows.shape, HEADS, -1)
            for role in ("query", "key", "value")
        )
        attended = jax.nn.dot_product_attention(queries, keys, values, is_causal=True)
        states += attended.reshape(states.shape) @ weights[f"merge{layer}"]
        states += (
            jax.nn.relu(jax.nn.standardize(states) @ weights[f"expand{layer}"]) @ weights[f"contract{layer}"]
        )
    return jax.nn.standardize(states) @ weights["output"]


def quantised(weights: Any) -> NeuralBase:
    matrices = {}
    for name in NEURAL_SHAPES:
        matrix = np.asarray(weights[name])
        scales = np.abs(matrix).max(axis=1) / 127
        codes = np.rint(matrix / scales[:, None])
        matrices[name] = Tensor.from_array("int8", codes), Tensor.from_array("fp32", scales)
    return NeuralBase(matrices)


def _loss(weights: Any, windows: Any) -> Any:
    return optax.softmax_cross_entropy_with_integer_labels(
        logits(weights, windows[:, :-1]), windows[:, 1:]
    ).mean()


def _window_starts(
    size: int, held_out: Sequence[range], steps: int, rng: np.random.Generator
) -> NDArray[Any]:
    """For each step, where its windows start. None touches the held-out text."""
    gap_starts = np.array([0, *(positions.stop for positions in held_out)])
    gap_stops = np.array([*(positions.start for positions in held_out), size])
    room = np.maximum(gap_stops - gap_starts - WINDOW, 0)
    if not room.any():
        raise InputError(f"the text has {size} bytes, too few for a neural base; leave out --neural")
    gaps = rng.choice(len(room), (steps, BATCH_WINDOWS), p=room / room.sum())
    return np.asarray(gap_starts[gaps] + rng.integers(room[gaps]))
