"""`LabelIndex`: search as you type over menus, settings and launchers."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Self

from formats.errors import FormatError, InputError, brief
from formats.files import FilePath
from runtime.catalog import Catalog, check_search, id_collection
from runtime.labels.choices_kernel import chosen_after
from runtime.labels.engine import LAYOUT, LabelEngine, popularity
from runtime.labels.entries_kernel import (
    MAX_CHARACTERS,
    Conditions,
    Item,
    LabelEntry,
    Where,
    checked_boosts,
    columns_of,
    conditions_of,
    entries_by_id,
    entries_of,
)
from runtime.labels.hit import Hit, LabelExplanation
from runtime.labels.searcher_kernel import TYPO_LIMIT, LabelSearcher, SlotView
from runtime.labels.synonyms import Synonyms, checked_groups
from runtime.loading import DEFAULT_LEXICON, lexicon_for, resolve
from runtime.model import Model
from runtime.slots import Mask, Slots
from runtime.text.analysers import NEWEST

if TYPE_CHECKING:
    from formats.saved_index import Sections

LabelSlots = Slots[LabelEntry, LabelEngine]
View = tuple[Collection[str] | None, Conditions, dict[str, float]]  # `allow`, `where` and `boost`, checked
EVERYTHING: View = (None, (), {})
MAX_OFFSET = 2**31 - 1  # past the end of any index


class LabelIndex(Catalog[LabelEntry, LabelEngine]):
    """Labels by id, searchable from any number of threads. Of equal scores, the earlier label wins.

    :param items: strings, each its own id, or dicts of `label` and optionally `id`, `aliases`, `context`,
        `weight` (its popularity, 1 by default) and `fields` (values by name, for `where`).
    :param model: a bundled name, a path or a loaded encoder. None matches letters only.
    :param prior: an n-gram model of a query log. Of equally good matches, the most searched comes first.
    :param lexicon: carries queries and labels in other languages to the model's English. None turns it off.
    :param synonyms: groups of words or phrases. Each finds the labels that have another of its group.
    """

    _kind = "labels"

    def __init__(
        self,
        items: Iterable[Item] = (),
        model: Model | FilePath | None = "labels",
        *,
        prior: Model | FilePath | None = None,
        lexicon: Model | FilePath | None = DEFAULT_LEXICON,
        synonyms: Iterable[Iterable[str]] | None = None,
    ) -> None:
        self._synonyms = () if synonyms is None else checked_groups(synonyms)
        encoder = resolve(model, ["encoder"])
        if encoder is None and lexicon == DEFAULT_LEXICON:
            lexicon = None  # it only serves meaning
        models = {"prior": resolve(prior, ["ngram"], "prior"), "lexicon": lexicon_for(encoder, lexicon)}
        super().__init__({"model": encoder, **models})
        self.add(items)

    def add(self, items: Iterable[Item] | Item) -> None:
        """Add one item or several. An id that is present gets the new item."""
        self._put(entries_by_id(items))

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        offset: int = 0,
        allow: Iterable[str] | None = None,
        where: Where | None = None,
        boost: Mapping[str, float] | None = None,
        choices: Mapping[str, str] | None = None,
        cutoff: float | None = None,
        typos: int = TYPO_LIMIT,
    ) -> list[Hit]:
        """The best labels: exact, then by alias, prefix, words, acronym and typo, then suggestions.

        :param offset: how many of the best to skip, for a later page.
        :param allow: the only ids to consider. The result is that of an index of those alone.
        :param where: the same for the items that have, of every field named, one of the values given.
        :param boost: by id, what to multiply a weight by. Weights order matches of like quality.
        :param choices: by what this user typed before, the id that they then picked. It comes first.
        :param cutoff: the score that a suggestion needs, in place of the model's own rule. 0 keeps them all.
        :param typos: 0, 1 or 2 is the most typos to forgive in a word; 3 leaves that to the word's length.
        """
        query = check_search(query, limit, MAX_CHARACTERS)
        view = EVERYTHING if allow is where is boost is None else _view(allow, where, boost)
        if cutoff is not None or typos is not TYPO_LIMIT:
            _check_options(cutoff, typos)
        if offset != 0 or type(offset) is not int:
            offset = _checked_offset(offset)
        picked = () if choices is None else chosen_after(query, choices)
        with self._lock:
            slots = self._current()
            chosen = _by_slot(picked, slots.slot_of) if picked else None
            return slots.engine.searchers.search(
                _in_slots(slots, view),
                query,
                offset,
                offset + int(limit),
                cutoff,
                int(typos),
                chosen,
                slots.ids,
                slots.records,
            )

    def top(
        self,
        limit: int = 10,
        *,
        offset: int = 0,
        allow: Iterable[str] | None = None,
        where: Where | None = None,
        boost: Mapping[str, float] | None = None,
    ) -> list[Hit]:
        """The weightiest labels, for a palette before any key is pressed. Options are as in `search`."""
        check_search("", limit, 0)
        view, offset = _view(allow, where, boost), _checked_offset(offset)
        with self._searcher(view, offset + int(limit)) as (slots, searcher):
            return searcher.top(slots.ids, slots.records, offset)

    def explain(
        self, query: str, id: str, *, cutoff: float | None = None, typos: int = TYPO_LIMIT
    ) -> LabelExplanation:
        query = check_search(query, 0, MAX_CHARACTERS)
        _check_options(cutoff, typos)
        with self._searcher(EVERYTHING, MAX_OFFSET) as (slots, searcher):
            slot = slots.slot(id)
            searcher.run(query, cutoff, int(typos), None)
            return searcher.explain(slot, slots.records[slot])

    def measure(
        self, query: str, *, allow: Iterable[str] | None = None
    ) -> tuple[int, dict[str, dict[str, float]]]:
        """For fitting: the query's length in words, and the features of each label that its search scores."""
        query, view = check_search(query, 0, MAX_CHARACTERS), _view(allow, None, None)
        with self._searcher(view, 10) as (slots, searcher):
            searcher.run(query, None, TYPO_LIMIT, None)
            words, by_slot = searcher.measure()
        return words, {slots.ids[slot]: features for slot, features in by_slot.items()}

    @contextmanager
    def _searcher(self, view: View, limit: int) -> Iterator[tuple[LabelSlots, LabelSearcher]]:
        with self._lock:
            slots = self._current()
            searcher = slots.engine.searchers.take(_in_slots(slots, view), limit)
            yield slots, searcher
            slots.engine.searchers.idle.append(searcher)

    @cached_property
    def _layout(self) -> str:  # type: ignore[override]
        """Made when it is needed, since it imports the stemmer."""
        encoder = self._models["model"]
        return f"{LAYOUT}, {(encoder.analyser if encoder else NEWEST).key}"

    def _new_engine(self) -> LabelEngine:
        return LabelEngine(Synonyms(self._synonyms) if self._synonyms else None, **self._models)

    def _pack(self, records: list[LabelEntry]) -> dict[str, Any]:
        parts = {"columns": columns_of(records)} | ({"synonyms": self._synonyms} if self._synonyms else {})
        return {name: json.dumps(part, separators=(",", ":")).encode() for name, part in parts.items()}

    def _restore(self, saved: Sections, with_engine: bool) -> None:
        """Synonyms that were passed to `open` replace the saved ones."""
        try:
            synonyms = checked_groups(json.loads(_section(saved, "synonyms") or "[]"))
        except (ValueError, RecursionError, InputError) as error:
            raise FormatError(f"its synonyms are damaged ({error})") from None
        self._synonyms = self._synonyms or synonyms
        super()._restore(saved, with_engine and self._synonyms == synonyms)

    def _arguments(self) -> dict[str, Any]:
        return self._models | {"synonyms": self._synonyms}

    def _unpack(self, saved: Sections) -> list[LabelEntry]:
        columns = _section(saved, "columns")
        try:
            return _first_entries(saved) if columns is None else entries_of(json.loads(columns))
        except (ValueError, TypeError, LookupError, RecursionError, InputError) as error:
            raise FormatError(f"its labels are damaged ({error})") from None

    @classmethod
    def _unpickle(cls, contents: dict[str, Any], arguments: dict[str, Any]) -> Self:
        """The first release's entries end after their context."""
        entries: dict[str, Any] = {key: (*entry, 1.0, ())[:5] for key, entry in contents.items()}
        return super()._unpickle(entries, arguments)


def _by_slot(picked: Iterable[tuple[str, int]], slot_of: dict[str, int]) -> list[tuple[int, int]]:
    return [(slot_of[key], beyond) for key, beyond in picked if key in slot_of]


def _section(saved: Sections, name: str) -> bytes | None:
    try:
        return bytes(saved.take(name, "B"))
    except FormatError:
        return None


def _first_entries(saved: Sections) -> list[LabelEntry]:
    """As the first release saved them."""
    records = map(json.loads, saved.take_texts("records"))
    items = [
        {"id": str(slot), "label": label, "aliases": aliases, "context": context}
        for slot, (label, aliases, context) in enumerate(records)
    ]
    return list(entries_by_id(items).values())


def _check_options(cutoff: float | None, typos: int) -> None:
    if cutoff is not None and not (isinstance(cutoff, Real) and 0 <= cutoff <= 1):
        raise InputError(f"cutoff is {brief(cutoff)}; expected a number from 0 to 1, or None")
    if typos is True or typos not in range(TYPO_LIMIT + 1):
        raise InputError(f"typos is {brief(typos)}; expected a whole number from 0 to {TYPO_LIMIT}")


def _checked_offset(offset: int) -> int:
    if isinstance(offset, bool) or not isinstance(offset, Integral) or offset < 0:
        raise InputError(f"offset is {brief(offset)}; expected a whole number from 0")
    return min(int(offset), MAX_OFFSET)


def _view(allow: Iterable[str] | None, where: Where | None, boost: Mapping[str, float] | None) -> View:
    """Call it before taking the lock: the caller's collections may be lazy."""
    return (
        None if allow is None else id_collection(allow),
        () if where is None else conditions_of(where),
        {} if boost is None else checked_boosts(boost),
    )


def _in_slots(slots: LabelSlots, view: View) -> SlotView:
    slot_of = slots.slot_of
    if view is EVERYTHING:
        return slots.engine.present, len(slot_of), {}
    allowed, conditions, boosts = view
    mask = _filtered(slots, allowed, conditions) if conditions else slots.mask(allowed)
    visible, count = (slots.engine.present, len(slot_of)) if mask is None else (mask, mask.size)
    return visible, count, _popularities(boosts, slot_of)


def _popularities(boosts: dict[str, float], slot_of: dict[str, int]) -> dict[int, float]:
    return {slot_of[key]: popularity(by) for key, by in boosts.items() if key in slot_of}


def _filtered(slots: LabelSlots, allowed: Collection[str] | None, conditions: Conditions) -> Mask:
    """The mask of `where` and `allow` together. It is kept, unless `allow` may change."""
    key = (conditions, allowed) if allowed is None or isinstance(allowed, frozenset) else None
    mask = slots.masks.get(key)
    if mask is None:
        mask = slots.engine.fields.mask(conditions, slots.mask(allowed) or slots.engine.present)
        if key:
            slots.keep(key, mask)
    return mask
