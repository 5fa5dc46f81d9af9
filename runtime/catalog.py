"""What both indexes share: ids, updates, permissions, locking, saving and pickling."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from formats.errors import FormatError, InputError, RiidoError, brief
from runtime.kernels.buffers import counting, grown
from runtime.kernels.lock_kernel import ReadWriteLock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Protocol, Self

    from formats.fields import Fields
    from formats.files import FilePath
    from formats.saved_index import Sections
    from runtime.model import Model

    class Engine(Protocol):
        """The searchable form of the records. It only grows; a slot is never used twice."""

        def append(self, records: list[Any], places: Any) -> None:
            """Index records at the next slots. `places[slot]` breaks ties, and is -1 once it is removed."""

        def discard(self, slot: int) -> None: ...

        def sections(self) -> dict[str, Any]:
            """Buffers that spare `open` the indexing; none, if indexing is as quick as reading."""

        def restore(self, sections: Sections, records: list[Any], places: Any) -> None:
            """In place of the first `append`: adopt saved buffers, checking every index in them."""


REMOVED = -1
# Indexing again is put off until this many slots, and half of all, are removed: a constant cost an update.
MIN_WASTE = 64


class Catalog:
    """Records by id. As in a dict, a record keeps its place when it is replaced, and places break ties."""

    _kind: ClassVar[str]
    _layout: ClassVar[str]  # names what `Engine.sections` means; any other saved layout is indexed again

    _engine: Any
    _ids: list[str]  # by slot, like the next two
    _records: list[Any]
    _places: Any
    _slots: dict[str, int]  # the ids that are present, in the order of their places

    def __init__(self, models: dict[str, Any], options: dict[str, Any]) -> None:
        """`models` (loaded, or None) and `options` (plain values) are the subclass's keyword arguments."""
        self._models = models
        self._options = options
        self._lock = ReadWriteLock()
        self._index({})

    def _new_engine(self) -> Engine:
        raise NotImplementedError

    @staticmethod
    def _to_text(record: Any) -> str:
        """A record as it is saved."""
        return record

    @staticmethod
    def _from_text(text: str) -> Any:
        return text

    def search(self, query: str, limit: int = 10, *, allow: Iterable[str] | None = None) -> list[Any]:
        raise NotImplementedError

    def search_many(self, queries: Iterable[str], limit: int = 10, **options: Any) -> list[list[Any]]:
        """`search` for each query, with the same options."""
        if isinstance(queries, str) or not isinstance(queries, Iterable):
            raise InputError(
                f"search_many takes a list of queries; found {brief(queries)}. For one, use search"
            )
        if options.get("allow") is not None:
            options["allow"] = list(_id_collection(options["allow"], "allow"))
        return [self.search(query, limit, **options) for query in queries]

    def remove(self, ids: str | Iterable[str]) -> None:
        """Remove one id or several. If any is unknown, nothing is removed."""
        doomed = [ids] if isinstance(ids, str) else list(_id_collection(ids, "remove"))
        with self._lock.writing():
            for slot in {self._slot(item_id) for item_id in doomed}:
                del self._slots[self._ids[slot]]
                self._discard(slot)
            self._shed_waste()

    def __len__(self) -> int:
        return len(self._slots)

    def __contains__(self, item_id: object) -> bool:
        return isinstance(item_id, str) and item_id in self._slots

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._slots))  # atomic; taking the lock here could deadlock `allow=index`

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,}>"

    def save(self, path: FilePath, *, private: bool = False) -> None:
        """Write the index, texts included, by rename. With `private`, only its owner can read it."""
        from formats import saved_index

        about = {
            "kind": self._kind,
            "layout": self._layout,
            "options": self._options,
            "models": {
                role: {"source": model.source or "", "sha256": model.digest} if model else {}
                for role, model in self._models.items()
            },
        }
        with self._lock.writing():
            if len(self._ids) > len(self._slots):  # so that nothing of a removed record reaches the file
                self._index(self._contents())
            sections = {
                **saved_index.text_sections("ids", self._ids),
                **saved_index.text_sections("records", list(map(self._to_text, self._records))),
                **self._engine.sections(),
            }
            saved_index.write(path, about, sections, private=private)

    @classmethod
    def open(cls, path: FilePath, **models: Model | FilePath | None) -> Self:
        """Open a saved index. If its model or layout has changed, its texts are indexed again.

        Its models are loaded from where they were, and need the usual trust: a saved index is not signed,
        so it cannot vouch for one. Pass `model=` (or the class's other model arguments) to supply them.
        """
        from formats import saved_index

        try:
            about, sections = saved_index.read(path)
            kind, layout, options = about.text("kind"), about.text("layout"), about.notes("options")
            if kind != cls._kind:
                raise FormatError(f"it holds {brief(kind)}; expected {cls._kind!r}")
            index, same_models = cls._empty_like(about.map("models"), options, models)
            about.finish()
            ids, records = (
                sections.take_texts("ids"),
                list(map(cls._from_text, sections.take_texts("records"))),
            )
            contents = dict(zip(ids, records, strict=False))
            if not len(contents) == len(ids) == len(records):
                raise FormatError("its ids do not pair with its records")
            index._index(contents, sections if same_models and layout == cls._layout else None)
        except FormatError as error:
            raise FormatError(f"cannot open {path} as a {cls.__name__}: {error}") from None
        return index

    def __reduce__(self) -> tuple[object, ...]:
        with self._lock:
            return type(self)._unpickle, (self._contents(), self._models | self._options)

    @classmethod
    def _unpickle(cls, contents: dict[str, Any], arguments: dict[str, Any]) -> Self:
        index = cls(**arguments)
        index._index(contents)
        return index

    @classmethod
    def _empty_like(cls, saved: Fields, options: dict[str, Any], given: dict[str, Any]) -> tuple[Self, bool]:
        """An empty index with the saved settings, and whether its models are the ones that were saved."""
        from runtime.loading import load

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
            index = cls(**models, **options)
        except TypeError as error:
            raise FormatError(f"it has settings that this release does not know ({error})") from None
        return index, digests == {role: model.digest for role, model in index._models.items() if model}

    def _put(self, contents: Mapping[str, Any]) -> None:
        """Add or replace records that the subclass has validated."""
        with self._lock.writing():
            if not self._slots:
                self._index(contents)
                return
            first = len(self._ids)
            if first + len(contents) > len(self._places):
                self._places = grown(self._places, first + len(contents))
            for slot, item_id in enumerate(contents, first):
                self._places[slot] = self._places[self._slots[item_id]] if item_id in self._slots else slot
            try:
                self._engine.append(list(contents.values()), self._places)
            except BaseException:
                self._index(self._contents())
                raise
            self._ids += contents
            self._records += contents.values()
            for slot, item_id in enumerate(contents, first):
                if item_id in self._slots:
                    self._discard(self._slots[item_id])
                self._slots[item_id] = slot
            self._shed_waste()

    def _index(self, contents: Mapping[str, Any], saved: Sections | None = None) -> None:
        ids, records = list(contents), list(contents.values())
        places = counting(len(ids))
        engine = self._new_engine()
        if saved is None:
            engine.append(records, places)
        else:
            engine.restore(saved, records, places)
        self._engine, self._ids, self._records, self._places = engine, ids, records, places
        self._slots = dict(zip(ids, places, strict=True))

    def _discard(self, slot: int) -> None:
        self._places[slot] = REMOVED
        self._engine.discard(slot)
        self._records[slot] = None

    def _shed_waste(self) -> None:
        if len(self._ids) - len(self._slots) > max(len(self._slots), MIN_WASTE):
            self._index(self._contents())

    def _contents(self) -> dict[str, Any]:
        return {item_id: self._records[slot] for item_id, slot in self._slots.items()}

    def _slot(self, item_id: str) -> int:
        if item_id not in self:
            raise InputError(f"the index has no id {brief(item_id)}")
        return self._slots[item_id]

    def _mask(self, allow: Iterable[str] | None) -> bytearray | None:
        """One byte a slot, set where `allow` lists its id. Call it under the lock."""
        if allow is None:
            return None
        mask = bytearray(len(self._ids) + 1)  # the last byte absorbs unknown ids
        slot_of = self._slots.get
        for item_id in _id_collection(allow, "allow"):
            try:
                mask[slot_of(item_id, -1)] = 1
            except TypeError:
                raise InputError(f"allow holds {brief(item_id)}; expected ids, which are strings") from None
        return mask


def check_search(query: object, limit: object, max_characters: int) -> str:
    """The query as a plain string: kernels refuse subclasses, such as NumPy's."""
    if not isinstance(query, str):
        raise InputError(f"the query is {type(query).__name__}; expected a string")
    if len(query) > max_characters:
        raise InputError(f"the query has {len(query):,} characters; the limit is {max_characters:,}")
    if type(limit) is bool or not hasattr(limit, "__index__") or limit.__index__() < 0:
        raise InputError(f"limit is {brief(limit)}; expected a whole number from 0")
    return query if type(query) is str else str.__str__(query)


def _id_collection(ids: Iterable[str], name: str) -> Iterable[str]:
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise InputError(f"{name} is {brief(ids)}; expected a collection of ids")
    if isinstance(ids, Mapping) and any(value is False for value in ids.values()):
        raise InputError(
            f"{name} maps an id to False, but every key would count; pass only the ids to {name}"
        )
    return ids
