"""A catalog's records in numbered slots, and the engine that searches them."""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Collection, Hashable, Iterable, Mapping, MutableSequence
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar

from formats.errors import InputError, brief
from runtime.kernels.buffers import counting, grown

if TYPE_CHECKING:
    from formats.saved_index import Sections

REMOVED = -1
# Indexing again is put off until this many slots, and half of all, are removed: a constant cost an update.
MIN_WASTE = 64
MAX_KEPT_MASKS = 64

Record = TypeVar("Record")


class Engine(Protocol):
    """The searchable form of the records. It only grows, and is dropped if a change to it fails."""

    def append(self, records: list[Any], places: MutableSequence[int]) -> None:
        """Index records at the next slots. `places[slot]` breaks ties, and is REMOVED once it is removed."""

    def discard(self, slot: int) -> None: ...

    def sections(self) -> dict[str, Any]:
        """Buffers that spare `open` the indexing; none, if indexing is as quick as reading."""

    def restore(self, saved: Sections, records: list[Any], places: MutableSequence[int]) -> None:
        """In place of the first `append`: adopt saved buffers, checking every index in them."""


EngineType = TypeVar("EngineType", bound=Engine)


class Mask(bytearray):
    """One byte a slot, set for the `size` slots that a search may see."""

    size: int
    owner: weakref.ref[frozenset[str]]


class Slots(Generic[Record, EngineType]):
    """A slot is never used twice: a replaced record gets a new one, with the old one's place.

    An update takes effect in one step that nothing can interrupt, a change to `slot_of`. So `contents` is
    always as before it or as after. All else is derived, and to be trusted only while `intact`.

    :ivar slot_of: the ids that are present, in the order of their places.
    :ivar masks: masks that hold until the next update.
    """

    def __init__(self, contents: Mapping[str, Record], engine: EngineType, saved: Sections | None) -> None:
        self.ids, self.records = list(contents), list(contents.values())
        self.places = counting(len(contents))
        self.slot_of: dict[str, int] = dict(zip(self.ids, self.places, strict=True))
        self.masks: dict[Hashable, Mask] = {}
        self.engine = engine
        if saved is None:
            engine.append(self.records, self.places)
        else:
            engine.restore(saved, self.records, self.places)
        self.intact = True

    @property
    def waste(self) -> int:
        return len(self.ids) - len(self.slot_of)

    @property
    def is_wasteful(self) -> bool:
        return self.waste > max(len(self.slot_of), MIN_WASTE)

    def contents(self) -> dict[str, Record]:
        return {item_id: self.records[slot] for item_id, slot in self.slot_of.items()}

    def slot(self, item_id: str) -> int:
        if not (isinstance(item_id, str) and item_id in self.slot_of):
            raise InputError(f"the index has no id {brief(item_id)}")
        return self.slot_of[item_id]

    def put(self, contents: Mapping[str, Record]) -> Self:
        self.intact, first = False, len(self.ids)
        new = dict(zip(contents, range(first, first + len(contents)), strict=True))
        replaced = {item_id: self.slot_of[item_id] for item_id in new if item_id in self.slot_of}
        if first + len(new) > len(self.places):
            self.places = grown(self.places, first + len(new))
        for item_id, slot in new.items():
            self.places[slot] = self.places[replaced[item_id]] if item_id in replaced else slot
        self.engine.append(list(contents.values()), self.places)
        self.ids += contents
        self.records += contents.values()
        try:
            self.slot_of.update(new)
        except MemoryError:  # the table could not grow, perhaps midway
            self._forget(item_id for item_id in new if item_id in self.slot_of and item_id not in replaced)
            self.slot_of.update(replaced)
            raise
        return self._finish(replaced.values())

    def remove(self, ids: Collection[str]) -> Self:
        removed = {item_id: self.slot(item_id) for item_id in ids}
        self.intact = False
        self._forget(removed)
        return self._finish(removed.values())

    def mask(self, allow: Collection[str] | None) -> Mask | None:
        """The slots of these ids. A frozenset's mask is kept, so using it again costs nothing."""
        if allow is None:
            return None
        mask = self.masks.get(id(allow))
        if mask is not None and mask.owner() is allow:
            return mask
        mask, slot_of = Mask(len(self.ids) + 1), self.slot_of.get
        for item_id in allow:
            if not isinstance(item_id, str):  # a database's number for a row would just hide that row
                raise InputError(f"allow holds {brief(item_id)}; expected ids, which are strings")
            mask[slot_of(item_id, -1)] = 1
        mask[-1] = 0  # it absorbed the unknown ids
        mask.size = mask.count(1)
        if isinstance(allow, frozenset):
            mask.owner = weakref.ref(allow)
            self.keep(id(allow), mask)
        return mask

    def keep(self, key: Hashable, mask: Mask) -> None:
        if len(self.masks) >= MAX_KEPT_MASKS:
            self.masks = dict(list(self.masks.items())[MAX_KEPT_MASKS // 2 :])
        self.masks[key] = mask

    def _forget(self, ids: Iterable[str]) -> None:
        deque(map(self.slot_of.pop, ids), maxlen=0)  # one call, so no signal can come between two ids

    def _finish(self, outdated: Collection[int]) -> Self:
        for slot in outdated:
            self.places[slot] = REMOVED
            self.engine.discard(slot)
            self.records[slot] = None  # type: ignore[assignment]
        self.masks, self.intact = {}, True
        return self
