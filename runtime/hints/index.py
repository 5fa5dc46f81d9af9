"""`HintIndex`: code, ordered for a query."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from formats.errors import InputError, brief
from formats.files import FilePath
from runtime.catalog import Catalog, check_search, id_collection, query_list
from runtime.hints.bm25_kernel import hits
from runtime.hints.hit import Hit
from runtime.hints.model_search import ModelSearch
from runtime.hints.search import LAYOUT, KeywordSearch
from runtime.kernels.threads import in_chunks
from runtime.loading import DEFAULT_LEXICON, lexicon_for, resolve
from runtime.model import Model
from runtime.protocol.pipeline import Pipeline
from runtime.text.analysers import NEWEST

Documents = Mapping[str, str] | Iterable[tuple[str, str] | Mapping[str, str]]

MAX_QUERY_CHARACTERS = 100_000
MAX_RECORD_FIELDS = 12
BATCH = 128  # queries


class Explanation(NamedTuple):
    """A score and the parts that add up to it: features with a model, and query words without."""

    score: float
    parts: dict[str, float]


class HintIndex(Catalog[str, KeywordSearch | Pipeline]):
    """Documents by id, searchable from any number of threads. Of equal scores, the earlier document wins.

    :param documents: `{id: text}`, pairs of the two, or dicts that have an `id` and a `text`.
    :param model: a bundled name, a path, or a loaded ranker or encoder. None is plain BM25.
    :param lexicon: gives a model the English words of text in other languages. None turns that off.
    :param gate: a path or a loaded gate. Each query then gets plain BM25 unless the gate expects a gain from
        the helper that it was trained for: `model`, or with `model=None` identifier hints or `helper`.
    :param helper: with a gate, a function from a query and a list of texts to a score for each text.
    """

    _kind = "hints"

    def __init__(
        self,
        documents: Documents = (),
        model: Model | FilePath | None = "code",
        *,
        lexicon: Model | FilePath | None = DEFAULT_LEXICON,
        gate: Model | FilePath | None = None,
        helper: Callable[[str, list[str]], Iterable[float]] | None = None,
    ) -> None:
        self._gate, self._scorer = resolve(gate, ["gate"], "gate"), helper
        if helper is not None and not (callable(helper) and self._gate and model is None):
            raise InputError(f"helper is {brief(helper)}; expected a callable, with a gate and model=None")
        loaded = resolve(model, ["ranker", "encoder"])
        if self._gate:
            self._gate.require_helper(
                helper or loaded, "pass model=None for identifier hints, and helper= too for a callable"
            )
        self._layout = f"{LAYOUT}, {(loaded.analyser if loaded else NEWEST).key}"
        translating = {"lexicon": lexicon_for(loaded, lexicon)} if loaded else {}
        super().__init__({"model": loaded, "gate": self._gate} | translating)
        self.add(documents)

    def add(self, documents: Documents | str, text: str | None = None) -> None:
        """Add documents, or one id and its text. An id that is present gets the new text."""
        is_one = isinstance(documents, str) or text is not None
        self._put(_checked([(documents, text)] if is_one else documents))

    def search(self, query: str, limit: int = 10, *, allow: Iterable[str] | None = None) -> list[Hit]:
        """The best documents that show evidence for the query, among the ids in `allow` if it is given."""
        return self._ordered(check_search(query, limit, MAX_QUERY_CHARACTERS), limit, allow)

    def search_many(  # type: ignore[override]
        self, queries: Iterable[str], limit: int = 10, *, allow: Iterable[str] | None = None
    ) -> list[list[Hit]]:
        """`search` for each query. A large batch uses every core."""
        checked = [check_search(query, limit, MAX_QUERY_CHARACTERS) for query in query_list(queries)]
        allowed = None if allow is None else id_collection(allow)
        with self._lock:
            slots = self._current()
            mask, limit = slots.mask(allowed), min(limit, len(slots.ids))

            def search(start: int, stop: int) -> list[list[Hit]]:
                return [
                    hits(found, slots.ids)
                    for found in slots.engine.order_many(checked[start:stop], limit, mask)
                ]

            if self._gate:  # its helper may be the caller's function, which expects the caller's thread
                return search(0, len(checked))
            return [found for chunk in in_chunks(search, len(checked), BATCH) for found in chunk]

    def rank(self, query: str, *, allow: Iterable[str] | None = None) -> list[str]:
        """Every id, or every id in `allow`, best first."""
        return [hit.id for hit in self._ordered(check_search(query, 0, MAX_QUERY_CHARACTERS), None, allow)]

    def explain(self, query: str, id: str) -> Explanation:
        query = check_search(query, 0, MAX_QUERY_CHARACTERS)
        with self._lock:
            slots = self._current()
            return Explanation(*slots.engine.explain(query, slots.slot(id)))

    def calls_helper(self, query: str, *, allow: Iterable[str] | None = None) -> bool:
        """The gate's decision for a query. None of the helper's work is done."""
        query = check_search(query, 0, MAX_QUERY_CHARACTERS)
        allowed = None if allow is None else id_collection(allow)
        with self._lock:
            slots = self._current()
            if not isinstance(slots.engine, Pipeline):
                raise InputError("the index has no gate; pass gate= when making it")
            return slots.engine.calls_helper(query, slots.mask(allowed))

    def _ordered(self, query: str, limit: int | None, allow: Iterable[str] | None) -> list[Hit]:
        allowed = None if allow is None else id_collection(allow)
        with self._lock:
            slots = self._current()
            ids, mask = slots.ids, None if allowed is None else slots.mask(allowed)
            return hits(
                slots.engine.order(query, len(ids) if limit and limit > len(ids) else limit, mask), ids
            )

    def _arguments(self) -> dict[str, Any]:
        return self._models | {"helper": self._scorer}

    def _new_engine(self) -> KeywordSearch | Pipeline:
        model, lexicon = self._models["model"], self._models.get("lexicon")
        if self._gate:
            return Pipeline(self._scorer or model, self._gate.helper, self._gate, lexicon=lexicon)
        return ModelSearch(model, lexicon) if model else KeywordSearch()


def _checked(documents: Any) -> dict[str, str]:
    if hasattr(documents, "keys"):
        if len(documents) <= MAX_RECORD_FIELDS and "id" in documents and "text" in documents:
            raise InputError(
                "a mapping with the keys 'id' and 'text' may be one record or several documents; "
                "pass [record] for the first, or mapping.items() for the second"
            )
        contents = dict(documents)
    elif isinstance(documents, Iterable):
        contents = dict(map(_pair, documents))
    else:
        raise InputError(f"documents are {brief(documents)}; expected a mapping of ids to texts")
    for document_id, text in contents.items():
        if not (isinstance(document_id, str) and isinstance(text, str)):
            raise InputError(f"document {brief(document_id)} is {brief(text)}; ids and texts must be strings")
    return contents


def _pair(document: Any) -> tuple[str, Any]:
    """Never left to `dict`, which would take two keys, or two characters, for an id and a text."""
    match document._asdict() if {"id", "text"} <= set(getattr(document, "_fields", ())) else document:
        case {"id": str(document_id), "text": text} | [str(document_id), text]:
            return document_id, text
    if hasattr(document, "tolist"):  # a row of an array
        return _pair(document.tolist())
    raise InputError(
        f"a document is {brief(document)}; expected an id and a text, as a pair or by those names"
    )
