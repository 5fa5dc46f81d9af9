"""Search data as the trainers see it, wherever it came from."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from formats.errors import InputError
from trainer.job.plan import digest_of


class Document(NamedTuple):
    """For labels, `title` is the label and `text` its context."""

    title: str
    text: str = ""

    @property
    def whole(self) -> str:
        return "\n".join(filter(None, self))


class JudgedQuery(NamedTuple):
    """A query and the ids judged for it. With no judgement at all, nothing should match it."""

    text: str
    relevant: tuple[str, ...] = ()
    irrelevant: tuple[str, ...] = ()
    menu: tuple[str, ...] | None = None  # the only documents to rank, if not all
    own_id: str | None = None  # a document that is the query itself, and so no result
    unanswerable: bool = False  # its answers are missing from the catalog, so every system misses it
    picks: tuple[int, ...] = ()  # in a log, how often each of `relevant` was picked
    searches: int = 1  # and how often it was searched for

    @property
    def most_picked(self) -> tuple[str, ...]:
        picks = self.picks or (1,) * len(self.relevant)
        return tuple(key for key, count in zip(self.relevant, picks, strict=True) if count == max(picks))

    @property
    def is_no_match(self) -> bool:
        return not self.relevant and not self.irrelevant and not self.unanswerable


@dataclass(frozen=True)
class Dataset:
    """A catalog and its queries. The test set is read only when it is asked for.

    :ivar unclicked: a log's searches that nobody picked a result of, with their counts.
    """

    name: str
    documents: dict[str, Document]
    train: list[JudgedQuery]
    dev: list[JudgedQuery]
    read_test: Callable[[], list[JudgedQuery]] | None = None
    unclicked: dict[str, int] = field(default_factory=dict)

    def split(self, name: str) -> list[JudgedQuery]:
        if name != "test":
            return {"train": self.train, "dev": self.dev}[name]
        if self.read_test is None:
            raise InputError(f"{self.name} has no test split; a BEIR folder keeps it in qrels/test.tsv")
        return self.read_test()

    @property
    def test_digest(self) -> str:
        """Of the test questions alone, whatever their order and ids and the rest of the data."""
        return questions_digest(self.split("test"))

    @property
    def digest(self) -> str:
        return digest_of([list(self.documents.items()), self.train, self.dev])


def folded(text: str) -> str:
    """The same for texts that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def questions_digest(queries: list[JudgedQuery]) -> str:
    return digest_of(sorted({query.text for query in queries}))
