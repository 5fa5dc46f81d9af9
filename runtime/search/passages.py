"""What the stages of a search ask of the passages that one query may see."""

from __future__ import annotations

from itertools import islice

from runtime.search.names import declared_kind, mentions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from runtime.hints.ranking_kernel import RankerEngine
    from runtime.search.query import Name, ParsedQuery

    Found = tuple[int, bool]  # a slot, and whether it holds what was asked for

MAX_MENTIONS = 300  # of a name in one text, among which its declaration is looked for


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
    # Whether a plain word that nothing declares is still taken for a name.
    words_are_names = False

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

    def sweep(self, phrase: str) -> Iterable[int]:
        """What holds a phrase where the index of words cannot tell, as in punctuation or across passages."""
        return ()

    def uses(self) -> Iterable[int]:
        """If the query asks where a name is used, the passages that hold it, its calls first."""
        return ()

    def routes(self) -> list[int]:
        """If the query is the path of a URL, the code that serves it."""
        return []

    def near_names(self, text: str) -> list[str]:
        """The declared names that a text is the start or a misspelling of."""
        return []

    def near_files(self, text: str) -> list[int]:
        """A passage of each file whose name the end of a text is nearly."""
        return []

    def may_declare(self, slots: list[int]) -> list[int]:
        """Of those that hold a name, the ones in which to look for a definition that the index lacks."""
        return slots[: self.batch]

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
            for start in islice(mentions(text, name.text), MAX_MENTIONS):
                if kind := declared_kind(text, start, start + len(name.text)):
                    yield Definition(slot, kind, _owner(text[:start], name), text)


def _owner(before: str, name: Name) -> str:
    """The name's qualifier, if the text before the name declares that or has it on the same line."""
    for owner in name.qualifiers[-1:]:
        for start in islice(mentions(before, owner), MAX_MENTIONS):
            if "\n" not in before[start:] or declared_kind(before, start, start + len(owner)) == "function":
                return owner
    return ""
