"""Which engine serves a model, for the index and the protocol alike."""

from __future__ import annotations

import unicodedata

from runtime.kernels.buffers import counting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from runtime.model import Model

# Raise the number whenever an engine's saved sections change in shape or meaning.
LAYOUT = f"1, Unicode {unicodedata.unidata_version}"


def new_engine(model: Any, *, split_identifiers: bool = False) -> Any:
    """An empty engine. `split_identifiers` matters only without a model, which always splits them."""
    if model is None:
        from runtime.hints.keywords_kernel import KeywordEngine
        from runtime.text.tokens import plain_tokens, split_tokens

        return KeywordEngine(split_tokens if split_identifiers else plain_tokens)
    from runtime.hints.ranker import Ranker
    from runtime.hints.ranking_kernel import RankerEngine

    return RankerEngine(Ranker.serving(model))


def engine_over(texts: list[str], model: Model | None, *, split_identifiers: bool = False) -> Any:
    """An engine for a catalog that will not change: a text's slot is its index."""
    engine = new_engine(model, split_identifiers=split_identifiers)
    engine.append(texts, counting(len(texts)))
    return engine


def best_first(scores: Sequence[float], slots: Iterable[int] | None = None) -> list[int]:
    """Slots by falling score. Equal scores keep their order."""
    return sorted(range(len(scores)) if slots is None else slots, key=scores.__getitem__, reverse=True)
