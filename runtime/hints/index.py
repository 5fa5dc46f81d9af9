"""`HintIndex`: code, ordered for a query."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import Stemmer

from formats.errors import InputError, brief
from formats.files import FilePath
from runtime.catalog import Catalog, check_search
from runtime.hints.engines import LAYOUT, best_first, new_engine
from runtime.hints.hit import Hit
from runtime.loading import resolve
from runtime.model import Model

Documents = Mapping[str, str] | Iterable[tuple[str, str]]

MAX_QUERY_CHARACTERS = 100_000


class Explanation(NamedTuple):
    """A score and the parts that add up to it: features with a model, and query words without."""

    score: float
    parts: dict[str, float]


class HintIndex(Catalog):
    """Documents by id, searchable from any number of threads. Of equal scores, the earlier document wins.

    :param model: a bundled name, a path, or a loaded ranker or encoder. None is plain BM25.
    :param gate: a path or a loaded gate. Each query then gets plain BM25 unless the gate expects a gain from
        the helper that it was trained for: `model`, or with `model=None` identifier hints or `helper`.
    :param helper: with a gate, a function from a query and a list of texts to a score for each text.
    """

    _kind = "hints"
    _layout = f"{LAYOUT}, stemmer {Stemmer.version()}"

    def __init__(
        self,
        documents: Documents = (),
        model: Model | FilePath | None = "code",
        *,
        gate: Model | FilePath | None = None,
        helper: Callable[[str, list[str]], Iterable[float]] | None = None,
    ) -> None:
        self._gate, self._helper = resolve(gate, ["gate"], "gate"), helper
        if helper is not None and not (callable(helper) and self._gate and model is None):
            raise InputError(f"helper is {brief(helper)}; expected a callable, with a gate and model=None")
        super().__init__({"model": resolve(model, ["ranker", "encoder"]), "gate": self._gate}, {})
        self.add(documents)

    def add(self, documents: Documents | str, text: str | None = None) -> None:
        """Add `{id: text}`, or one id and its text. An id that is present gets the new text."""
        is_one = isinstance(documents, str) or text is not None
        self._put(_checked([(documents, text)] if is_one else documents))

    def search(self, query: str, limit: int = 10, *, allow: Iterable[str] | None = None) -> list[Hit]:
        """The best documents that show evidence for the query, among the ids in `allow` if it is given."""
        query = check_search(query, limit, MAX_QUERY_CHARACTERS)
        with self._lock:
            return self._engine.search(query, min(limit, len(self._slots)), self._mask(allow), self._ids)

    def rank(self, query: str, *, allow: Iterable[str] | None = None) -> list[str]:
        """Every id, or every id in `allow`, best first."""
        query = check_search(query, 0, MAX_QUERY_CHARACTERS)
        with self._lock:
            mask = self._mask(allow)
            slots = [slot for slot in self._slots.values() if mask is None or mask[slot]]
            if self._gate:
                return [self._ids[slot] for slot in self._engine.order(query, slots, mask)]
            return [self._ids[slot] for slot in best_first(self._engine.scores(query), slots)]

    def explain(self, query: str, id: str) -> Explanation:
        query = check_search(query, 0, MAX_QUERY_CHARACTERS)
        with self._lock:
            slot = self._slot(id)
            engine = self._engine.scoring_engine(query) if self._gate else self._engine
            return Explanation(engine.scores(query)[slot], engine.explain(query, slot))

    def calls_helper(self, query: str, *, allow: Iterable[str] | None = None) -> bool:
        """The gate's decision for a query. None of the helper's work is done."""
        query = check_search(query, 0, MAX_QUERY_CHARACTERS)
        if not self._gate:
            raise InputError("the index has no gate; pass gate= when making it")
        with self._lock:
            return self._engine.calls(query, self._mask(allow))

    def __reduce__(self) -> tuple[object, ...]:
        with self._lock:
            return type(self)._unpickle, (self._contents(), self._models | {"helper": self._helper})

    def _new_engine(self) -> Any:
        if not self._gate:
            return new_engine(self._models["model"])
        from runtime.gate.engine import GatedEngine

        return GatedEngine(self._gate, self._models["model"], self._helper)


def _not_text(pair: Any) -> Any:
    if isinstance(pair, str):  # `dict` would read two characters as an id and a text
        raise TypeError
    return pair


def _checked(documents: Any) -> dict[str, str]:
    try:
        contents = dict(documents if hasattr(documents, "keys") else map(_not_text, documents))
    except (TypeError, ValueError):
        raise InputError(f"documents are {brief(documents)}; expected a mapping of ids to texts") from None
    for document_id, text in contents.items():
        if not (isinstance(document_id, str) and isinstance(text, str)):
            raise InputError(f"document {brief(document_id)} is {brief(text)}; ids and texts must be strings")
    return contents
