"""Fitting coefficients in each precision."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from formats.tensor import Tensor
from runtime.hints.ranker import FEATURES
from trainer.job.task import Body, Fitted
from trainer.ranker.examples import Examples
from trainer.ranker.listwise import Floats, Loss, Stack
from trainer.ranker.plan import Mode, RankerPlan

# The floor may cost this share of the right answers that would be in the top ten.
FLOOR_LOSS = 0.002
# Easy examples say nothing about hard queries, so they cannot raise the floor above this cosine.
MAX_FLOOR = 0.25


@dataclass(frozen=True)
class Problem:
    """Everything that fitting needs. `used` marks the features that may have a coefficient."""

    examples: Examples
    plan: RankerPlan
    used: NDArray[np.bool_]
    prior: Floats
    encoder: Body | None


def fit(problem: Problem, mode: Mode, penalty: float, rate: float, seed: int) -> Fitted:
    plan, (lists, pairs) = problem.plan, problem.examples
    loss = Loss(
        lists,
        problem.prior,
        penalty,
        list_weight=plan.objective != "pairs",
        pairs=pairs,
        pair_weight=plan.pair_weight * (plan.objective != "listwise"),
    )
    parameters, curve = loss.minimise([(None, None) if used else (0, 0) for used in problem.used], plan.steps)
    if mode == "fp32":
        codes, scale = parameters[:-2].astype(np.float32).astype(np.float64), 1.0
    elif mode == "int8":
        scale = float(np.abs(parameters[:-2]).max()) / 127 or 1.0
        codes = np.round(parameters[:-2] / scale)
    elif mode == "ternary_ptq":
        codes, scale = ternary(parameters[:-2])
    else:
        codes, scale, curve = _straight_through(loss, parameters, problem, rate, seed)
    floor = _floor(lists, codes * scale)
    return Fitted(
        ranker_body(codes, scale, mode.partition("_")[0], floor, problem.used, problem.encoder), curve
    )


def ranker_body(
    codes: Floats, scale: float, precision: str, floor: float, used: NDArray[np.bool_], encoder: Body | None
) -> Body:
    return {
        "features": [name for name, wanted in zip(FEATURES, used, strict=True) if wanted],
        "weights": Tensor.from_array(precision, codes[used]).to_map(),
        "scale": float(scale),
        "floor": float(floor),
        **({"encoder": encoder} if encoder else {}),
    }


def ternary(weights: Floats) -> tuple[Floats, float]:
    """Signs for the weights of at least 0.7 times the mean magnitude, and those weights' mean magnitude."""
    sizes = np.abs(weights)
    if not sizes.any():
        return sizes, 1.0
    kept = sizes >= 0.7 * sizes[sizes > 0].mean()
    return np.sign(weights) * kept, float(sizes[kept].mean())


def _straight_through(
    loss: Loss, optimum: Floats, problem: Problem, rate: float, seed: int
) -> tuple[Floats, float, list[float]]:
    """Ternary weights in the forward pass; their gradient moves the full-precision ones behind them."""
    moving = np.append(problem.used, [True, True])
    shadow = optimum + moving * np.random.default_rng(seed).normal(0, rate, len(optimum))
    squares = np.zeros_like(shadow)
    tried = []
    for step in range(1, problem.plan.steps + 1):
        codes, scale = ternary(shadow[:-2])
        value, gradient = loss(np.append(codes * scale, shadow[-2:]))
        tried.append((value, codes, scale))
        squares += (gradient**2 - squares) / min(step, 20)
        shadow -= rate * moving * gradient / (np.sqrt(squares) + 1e-12)
    _, codes, scale = min(tried, key=lambda attempt: attempt[0])
    return codes, scale, [value for value, _, _ in tried]


def _floor(lists: Stack, coefficients: Floats) -> float:
    scores, cosines = lists.rows @ coefficients, lists.rows[:, FEATURES.index("cosine")]
    listings = np.split(np.arange(len(scores)), lists.starts[1:])
    top_tens = np.concatenate([rows[np.argsort(-scores[rows], kind="stable")[:10]] for rows in listings])
    found = cosines[top_tens[lists.relevant[top_tens]]]
    return min(float(np.quantile(found, FLOOR_LOSS, method="lower")), MAX_FLOOR) if len(found) else 0.0
