"""A menu and its example queries, numbered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from runtime.encoder.model import Encoder
from runtime.labels.index import LabelIndex
from runtime.text import normalise
from trainer.data.dataset import Document, JudgedQuery
from trainer.encoder.student import Floats

# The number of an answer that the menu lacks.
MISSING = -1


class Example(NamedTuple):
    """A query and its answers; with none, nothing should match. Only the ids `among` are ranked, if given."""

    text: str
    answers: tuple[int, ...] = ()
    among: frozenset[str] | None = None
    searches: int = 1  # how often it was asked


@dataclass(frozen=True)
class Menu:
    """:ivar texts: each label with its context, whose words an index pools."""

    numbers: dict[str, int]
    labels: list[str]
    contexts: list[str]
    texts: list[str]

    @classmethod
    def of(cls, documents: dict[str, Document]) -> Self:
        return cls(
            {key: number for number, key in enumerate(documents)},
            [title or text for title, text in documents.values()],
            [title and text for title, text in documents.values()],
            [document.whole for document in documents.values()],
        )

    def index(self, encoder: Encoder | None) -> LabelIndex:
        """A label's id is its number."""
        items = enumerate(zip(self.labels, self.contexts, strict=True))
        return LabelIndex(
            ({"id": str(number), "label": label, "context": context} for number, (label, context) in items),
            encoder,
        )

    def examples(self, queries: Iterable[JudgedQuery]) -> list[Example]:
        """A query that has only wrong answers says neither what matches nor that nothing does."""
        return [
            Example(
                query.text,
                (MISSING,) if query.unanswerable else tuple(self.numbers[key] for key in query.most_picked),
                frozenset(str(self.numbers[key]) for key in query.menu) if query.menu else None,
                query.searches,
            )
            for query in queries
            if query.relevant or not query.irrelevant
        ]


def answerable(examples: Iterable[Example]) -> list[Example]:
    return [example for example in examples if example.answers]


def learnable(examples: Iterable[Example]) -> list[Example]:
    return [example for example in answerable(examples) if MISSING not in example.answers]


def plain(text: str) -> str:
    return normalise(text).decode()


def query_vectors(encoder: Encoder, examples: Sequence[Example]) -> Floats:
    return encoder.encode([example.text for example in examples], query=True)
