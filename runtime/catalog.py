"""What every index shares: ids, updates, permissions, locking, saving and pickling."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, cast

from formats.errors import FormatError, InputError, RiidoError, brief
from runtime.kernels.lock_kernel import ReadWriteLock
from runtime.loading import load
from runtime.slots import EngineType, Record, Slots

if TYPE_CHECKING:
    from formats.fields import Fields
    from formats.files import FilePath
    from formats.saved_index import Sections
    from runtime.model import Model


class Catalog(Generic[Record, EngineType]):
    """Records by id. As in a dict, a record keeps its place when it is replaced, and places break ties.

    A subclass searches `self._current()` inside `with self._lock:`.
    """

    _kind: ClassVar[str]
    _layout: str  # names what `Engine.sections` means; any other saved layout is indexed again

    def __init__(self, models: dict[str, Any]) -> None:
        """`models` are the subclass's keyword arguments, each loaded or None."""
        self._models, self._lock = models, ReadWriteLock()
        self._index({})

    def _new_engine(self) -> EngineType:
        raise NotImplementedError

    def _pack(self, records: list[Record]) -> dict[str, Any]:
        """The records as sections of a saved index. A subclass whose records are not texts overrides it."""
        from formats.saved_index import text_sections

        return text_sections("records", cast("list[str]", records))

    def _unpack(self, saved: Sections) -> list[Record]:
        return cast("list[Record]", saved.take_texts("records"))

    def search(self, query: str, limit: int = 10, *, allow: Iterable[str] | None = None) -> list[Any]:
        raise NotImplementedError

    def search_many(self, queries: Iterable[str], limit: int = 10, **options: Any) -> list[list[Any]]:
        """`search` for each query, with the same options."""
        if options.get("allow") is not None:
            options["allow"] = frozen_ids(options["allow"])
        return [self.search(query, limit, **options) for query in query_list(queries)]

    def remove(self, ids: str | Iterable[str]) -> None:
        """Remove one id or several. If any is unknown, nothing is removed."""
        doomed = [ids] if isinstance(ids, str) else list(id_collection(ids, "remove"))
        self._update(lambda slots: slots.remove(doomed))

    def __len__(self) -> int:
        return len(self._state.slot_of)

    def __contains__(self, item_id: object) -> bool:
        return isinstance(item_id, str) and item_id in self._state.slot_of

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._state.slot_of))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,}>"

    def save(self, path: FilePath, *, private: bool = False) -> None:
        """Write the index, texts included, by rename. With `private`, only its owner can read it."""
        from formats import saved_index

        models = {
            role: {"source": model.source or "", "sha256": model.digest} if model else {}
            for role, model in self._models.items()
        }
        about = {"kind": self._kind, "layout": self._layout, "options": {}, "models": models}
        with self._lock:
            slots = self._current()
            if slots.waste:  # so that nothing of a removed record reaches the file
                slots = self._index(slots.contents())
            sections = saved_index.text_sections("ids", slots.ids) | self._pack(slots.records)
            saved_index.write(path, about, sections | slots.engine.sections(), private=private)

    @classmethod
    def open(cls, path: FilePath, *, mapped: bool = False, **models: Model | FilePath | None) -> Self:
        """Open a saved index. If its model or layout has changed, its texts are indexed again.

        Its models are loaded from where they were, and need the usual trust: a saved index is not signed,
        so it cannot vouch for one. Pass `model=` (or the class's other model arguments) to supply them.

        :param mapped: map the file instead of reading it. It must then not be overwritten in place.
        """
        from formats import saved_index

        try:
            about, sections = saved_index.read(path, mapped=mapped)
            kind, layout = about.text("kind"), about.text("layout")
            about.map("options")  # reserved, so `finish` refuses any
            if kind != cls._kind:
                raise FormatError(f"it holds {brief(kind)}; expected {cls._kind!r}")
            index, same_models = cls._empty_like(about.map("models"), models)
            about.finish()
            index._restore(sections, same_models and layout == index._layout)
        except FormatError as error:
            raise FormatError(f"cannot open {path} as a {cls.__name__}: {error}") from None
        return index

    def __reduce__(self) -> tuple[object, ...]:
        with self._lock:
            return type(self)._unpickle, (self._state.contents(), self._arguments())

    def _arguments(self) -> dict[str, Any]:
        return self._models

    @classmethod
    def _unpickle(cls, contents: dict[str, Record], arguments: dict[str, Any]) -> Self:
        index = cls(**arguments)
        index._index(contents)
        return index

    @classmethod
    def _empty_like(cls, saved: Fields, given: dict[str, Any]) -> tuple[Self, bool]:
        """An empty index, and whether its models are the ones that were saved."""
        models, digests = dict(given), {}
        for role in saved.keys():  # noqa: SIM118
            reference = saved.map(role)
            if "sha256" not in reference:
                models.setdefault(role, None)
                continue
            source, digests[role] = reference.text("source"), reference.text("sha256")
            try:
                models[role] = given[role] if role in given else load(source)
            except RiidoError as error:
                raise type(error)(f"the index needs its {role}: pass {role}= to open ({error})") from None
        try:
            index = cls(**models)
        except TypeError as error:
            raise FormatError(f"it has settings that this release does not know ({error})") from None
        return index, digests == {role: model.digest for role, model in index._models.items() if model}

    def _restore(self, saved: Sections, with_engine: bool) -> None:
        ids, records = saved.take_texts("ids"), self._unpack(saved)
        contents = dict(zip(ids, records, strict=False))
        if not len(contents) == len(ids) == len(records):
            raise FormatError("its ids do not pair with its records")
        self._index(contents, saved if with_engine else None)

    def _put(self, contents: Mapping[str, Record]) -> None:
        """Add or replace records that the subclass has validated."""
        self._update(lambda slots: slots.put(contents) if slots.slot_of else self._index(contents))

    def _update(self, change: Callable[[Slots[Record, EngineType]], Slots[Record, EngineType]]) -> None:
        def update() -> None:
            slots = self._state = change(self._current())
            if slots.is_wasteful:
                self._index(slots.contents())

        self._lock.write(update)

    def _current(self) -> Slots[Record, EngineType]:
        """The slots, indexed again if an update was cut short. Call it once, under the lock."""
        slots = self._state
        return slots if slots.intact else self._index(slots.contents())

    def _index(
        self, contents: Mapping[str, Record], saved: Sections | None = None
    ) -> Slots[Record, EngineType]:
        slots = self._state = Slots(contents, self._new_engine(), saved)
        return slots


def check_search(query: object, limit: object, max_characters: int) -> str:
    """The query as a plain string: kernels refuse subclasses, such as NumPy's."""
    if type(query) is str and type(limit) is int and limit >= 0 and len(query) <= max_characters:
        return query
    if not isinstance(query, str):
        raise InputError(f"the query is {type(query).__name__}; expected a string")
    if len(query) > max_characters:
        raise InputError(f"the query has {len(query):,} characters; the limit is {max_characters:,}")
    if type(limit) is bool or not hasattr(limit, "__index__") or limit.__index__() < 0:
        raise InputError(f"limit is {brief(limit)}; expected a whole number from 0")
    return query if type(query) is str else str.__str__(query)


def query_list(queries: Iterable[str]) -> list[str]:
    if isinstance(queries, str) or not isinstance(queries, Iterable):
        raise InputError(f"search_many takes a list of queries; found {brief(queries)}. For one, use search")
    return list(queries)


def id_collection(ids: Iterable[str], name: str = "allow") -> Collection[str]:
    """The ids at hand. Call it before taking the lock: a lazy iterable may wait for another thread."""
    if type(ids) in (frozenset, set, list, tuple):
        return ids  # type: ignore[return-value]
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise InputError(f"{name} is {brief(ids)}; expected a collection of ids")
    if isinstance(ids, Mapping) and (denials := [value for value in ids.values() if _denies(value)]):
        raise InputError(
            f"{name} maps an id to {brief(denials[0])}, but every key would count; pass only the ids"
        )
    return list(ids)


def _denies(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in ("", "0", "false", "no", "off", "none", "null")
    try:
        return not value or value != value
    except (TypeError, ValueError):  # an array, or pandas' missing value
        return True


def frozen_ids(allow: Iterable[str]) -> frozenset[str]:
    try:
        return frozenset(id_collection(allow))
    except TypeError as error:
        raise InputError(f"allow holds something other than ids, which are strings ({error})") from None
