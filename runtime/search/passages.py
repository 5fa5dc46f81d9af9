"""What the stages of a search ask of the passages that one query may see."""

from __future__ import annotations

from runtime.search.names import declared_kind, mentions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from runtime.hints.ranking_kernel import RankerEngine
    from runtime.search.query import Name, ParsedQuery


class Definition:
    """:ivar kind: one of `exact.DEFINITION_ORDER`.

    :ivar container: the types and modules around it.
    :ivar context: any other text that may tell whose it is, such as its path.
    :ivar is_bare: it has no body, and may only announce another.
    """

    def __init__(self, slot: int, kind: str, container: str, context: str, is_bare: bool = False) -> None:
        self.slot, self.kind, self.is_bare = slot, kind, is_bare
        self.container, self.context = container, context


class Passages:
    """A passage is known by its slot in `engine`. These defaults are for texts that lie in no file.

    :ivar mask: a byte for each slot, set where the search may see it.
    """

    # Exact matches are put in order this many at a time, so that a common name costs no more than a rare one.
    batch = 1000
    # Plain words seldom are a message, so only this many passages are looked through for its source.
    prose_budget = 150

    def __init__(self, query: ParsedQuery, engine: RankerEngine, mask: bytearray | None) -> None:
        self.query, self.engine, self.mask = query, engine, mask

    def scored(self) -> Iterable[tuple[int, float]]:
        """The candidates' slots with their scores by the model's coefficients, best first."""
        raise NotImplementedError

    def text(self, slot: int) -> str:
        raise NotImplementedError

    def best_first(self, slots: Iterable[int]) -> list[int]:
        """Any slots, in the model's order."""
        raise NotImplementedError

    def is_source(self, slot: int) -> bool:
        """Whether it is the code itself, and no test, manual or data."""
        return True

    def source_mask(self) -> bytearray | None:
        return self.mask

    def places(self) -> list[int]:
        """The passages at the paths and lines that the query gives."""
        return []

    def modules(self, name: Name) -> list[int]:
        """A passage of each source file that goes by a name."""
        return []

    def name_of(self, slot: int) -> str:
        """What a passage declares first."""
        raise NotImplementedError

    def definitions(self, name: Name) -> list[Definition]:
        """Those that the index knows, in the model's order."""
        return list(self.recognised(name, self.best_first(self.engine.declaring(name.text, self.mask))))

    def recognised(self, name: Name, slots: Iterable[int]) -> Iterator[Definition]:
        """The definitions that patterns find in these passages."""
        for slot in slots:
            text = self.text(slot)
            for start in mentions(text, name.text):
                if kind := declared_kind(text, start, start + len(name.text)):
                    yield Definition(slot, kind, _owner(text[:start], name), text)


def _owner(before: str, name: Name) -> str:
    """The name's qualifier, if the text before the name declares that or has it on the same line."""
    for owner in name.qualifiers[-1:]:
        for start in mentions(before, owner):
            if "\n" not in before[start:] or declared_kind(before, start, start + len(owner)) == "function":
                return owner
    return ""
