"""`HintIndex`: code, ordered for a query."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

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
    """

    _kind = "hints"
    _layout = LAYOUT

    def __init__(self, documents: Documents = (), model: Model | FilePath | None = "code") -> None:
        super().__init__({"model": resolve(model, ["ranker", "encoder"])}, {})
        self.add(documents)

    def add(self, documents: Documents | str, text: str | None = None) -> None:
        """Add `{id: text}`, or one id and its text. An id that is present gets the new text."""
        self._put(_checked([(documents, text)] if isinstance(documents, str) else documents))

    def search(self, query: str, limit: int = 10, *, allow: Iterable[str] | None = None) -> list[Hit]:
        """The best documents that show evidence for the query, among the ids in `allow` if it is given."""
        check_search(query, limit, MAX_QUERY_CHARACTERS)
        with self._lock:
            return self._engine.search(query, min(limit, len(self._slots)), self._mask(allow), self._ids)

    def rank(self, query: str, *, allow: Iterable[str] | None = None) -> list[str]:
        """Every id, or every id in `allow`, best first."""
        check_search(query, 0, MAX_QUERY_CHARACTERS)
        with self._lock:
            mask = self._mask(allow)
            slots = [slot for slot in self._slots.values() if mask is None or mask[slot]]
            return [self._ids[slot] for slot in best_first(self._engine.scores(query), slots)]

    def explain(self, query: str, id: str) -> Explanation:
        check_search(query, 0, MAX_QUERY_CHARACTERS)
        with self._lock:
            slot = self._slot(id)
            return Explanation(self._engine.scores(query)[slot], self._engine.explain(query, slot))

    def _new_engine(self) -> Any:
        return new_engine(self._models["model"])


def _checked(documents: Any) -> dict[str, str]:
    try:
        contents = dict(documents)
    except (TypeError, ValueError):
        raise InputError(f"documents are {brief(documents)}; expected a mapping of ids to texts") from None
    for document_id, text in contents.items():
        if not (isinstance(document_id, str) and isinstance(text, str)):
            raise InputError(f"document {brief(document_id)} is {brief(text)}; ids and texts must be strings")
    return contents
