"""A menu and its example queries, normalised and numbered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from runtime.encoder.model import Encoder
from runtime.text import normalise
from trainer.data.dataset import Document, Query
from trainer.encoder.student import Floats


class Example(NamedTuple):
    """A query and its answers; with none, nothing should match. Only `among` are ranked, if given."""

    text: str
    answers: tuple[int, ...] = ()
    among: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Menu:
    """:ivar texts: each label with its context, whose words an index pools."""

    numbers: dict[str, int]
    labels: list[str]
    texts: list[str]

    @classmethod
    def of(cls, documents: dict[str, Document]) -> Self:
        return cls(
            {key: number for number, key in enumerate(documents)},
            [plain(document.title or document.text) for document in documents.values()],
            [plain(document.whole) for document in documents.values()],
        )

    def examples(self, queries: Iterable[Query]) -> list[Example]:
        """A query that has only wrong answers says neither what matches nor that nothing does."""
        return [
            Example(plain(query.text), self._number(query.relevant), self._number(query.menu or ()) or None)
            for query in queries
            if query.relevant or query.is_no_match
        ]

    def _number(self, keys: Iterable[str]) -> tuple[int, ...]:
        return tuple(self.numbers[key] for key in keys)


def plain(text: str) -> str:
    return normalise(text).decode()


def query_vectors(encoder: Encoder, examples: Sequence[Example]) -> Floats:
    return encoder.encode([example.text for example in examples], query=True)
