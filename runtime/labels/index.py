"""`LabelIndex`: search as you type over menus, settings and launchers."""

import json
from collections.abc import Iterable
from numbers import Real
from typing import Any

from formats.errors import FormatError, InputError, brief
from formats.files import FilePath
from formats.saved_index import Sections, text_sections
from runtime.catalog import Catalog, check_search, id_collection
from runtime.labels.engine import LabelEngine
from runtime.labels.entries_kernel import MAX_CHARACTERS, Entry, Item, checked_item, entries_by_id
from runtime.labels.hit import Hit, LabelExplanation
from runtime.labels.searcher_kernel import Searcher
from runtime.loading import resolve
from runtime.model import Model
from runtime.slots import Mask, Slots

MAX_TYPOS = 3
CUTOFF_WITHOUT_MODEL = 0.5
SMALL_MENU = 10  # the calibrated cutoff falls with the number of labels, but not below the one for this many


class LabelIndex(Catalog[Entry, LabelEngine]):
    """Labels by id, searchable from any number of threads. Of equal scores, the earlier label wins.

    :param items: strings, each its own id, or dicts of `label` and optionally `id`, `aliases` and `context`.
    :param model: a bundled name, a path or a loaded encoder. None matches letters only.
    :param prior: an n-gram model of a query log. Of equally good matches, the most searched comes first.
    """

    _kind = "labels"
    _layout = "texts"

    def __init__(
        self,
        items: Iterable[Item] = (),
        model: Model | FilePath | None = "labels",
        *,
        prior: Model | FilePath | None = None,
    ) -> None:
        models = {"model": resolve(model, ["encoder"]), "prior": resolve(prior, ["ngram"], "prior")}
        super().__init__(models, {})
        self.add(items)

    def add(self, items: Iterable[Item] | Item) -> None:
        """Add one item or several. An id that is present gets the new item."""
        self._put(entries_by_id(items))

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        allow: Iterable[str] | None = None,
        cutoff: float | None = None,
        typos: int = MAX_TYPOS,
    ) -> list[Hit]:
        """The best labels: exact, then by alias, prefix, words, acronym and typo, then suggestions.

        :param allow: the only ids to consider. The result is that of an index of those alone.
        :param cutoff: the score that a suggestion needs, in place of the model's own rule. 0 keeps them all.
        :param typos: 0, 1 or 2 is the most typos to forgive in a word; 3 leaves that to the word's length.
        """
        query = check_search(query, limit, MAX_CHARACTERS)
        allowed = None if allow is None else id_collection(allow)
        with self._lock:
            slots = self._current()
            searcher = self._run(slots, query, limit, slots.mask(allowed), cutoff, typos)
            hits = searcher.hits(slots.ids, slots.records)
            slots.engine.idle_searchers.append(searcher)
        return hits

    def explain(
        self, query: str, id: str, *, cutoff: float | None = None, typos: int = MAX_TYPOS
    ) -> LabelExplanation:
        query = check_search(query, 0, MAX_CHARACTERS)
        with self._lock:
            slots = self._current()
            slot = slots.slot(id)
            searcher = self._run(slots, query, len(slots.ids) + 1, None, cutoff, typos)
            explanation = searcher.explain(slot, slots.records[slot])
            slots.engine.idle_searchers.append(searcher)
        return explanation

    def _run(
        self,
        slots: Slots[Entry, LabelEngine],
        query: str,
        limit: int,
        mask: Mask | None,
        cutoff: float | None,
        typos: int,
    ) -> Searcher:
        visible, count = (slots.engine.present, len(slots.slot_of)) if mask is None else (mask, mask.size)
        is_calibrated = cutoff is None
        if cutoff is None:
            model = self._models["model"]
            cutoff = model.cutoff(max(count, SMALL_MENU)) if model else CUTOFF_WITHOUT_MODEL
        elif not (isinstance(cutoff, Real) and 0 <= cutoff <= 1):
            raise InputError(f"cutoff is {brief(cutoff)}; expected a number from 0 to 1, or None")
        if typos is not MAX_TYPOS and (typos is True or typos not in range(MAX_TYPOS + 1)):
            raise InputError(f"typos is {brief(typos)}; expected a whole number from 0 to {MAX_TYPOS}")
        searcher = slots.engine.take_searcher()
        searcher.run(query, min(limit, count + 1), visible, count, cutoff, is_calibrated, int(typos))
        return searcher

    def _new_engine(self) -> LabelEngine:
        return LabelEngine(self._models["model"], self._models["prior"])

    def _pack(self, records: list[Entry]) -> dict[str, Any]:
        return text_sections("records", list(map(json.dumps, records)))

    def _unpack(self, saved: Sections) -> list[Entry]:
        return list(map(_parse_entry, saved.take_texts("records")))


def _parse_entry(text: str) -> Entry:
    try:
        label, aliases, context = json.loads(text)
        return checked_item({"label": label, "aliases": aliases, "context": context})[1]
    except (ValueError, TypeError, RecursionError, InputError):
        raise FormatError(f"a record is {brief(text)}; expected a label, its aliases and context") from None
