"""`DATA` to a dataset: a BEIR folder, or one table of pairs."""

import unicodedata
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from formats.errors import InputError, brief
from runtime.tables import AS_SAVED, TableOptions, read_rows
from trainer.data.beir import VERDICT, BeirFolder, is_relevant
from trainer.data.dataset import Dataset, Document, JudgedQuery, folded
from trainer.data.splits import divide
from trainer.job.plan import Plan

DATA_HELP = "a BEIR folder, or a CSV, TSV or JSON Lines file with the columns query and label (or document)"
# Beside a document, a label is the verdict on the pair, as in most published sets.
ANSWER = "label or document"
PAIR = {"query": (), ANSWER: ("document", "label")}
COUNT = {"count": ("clicks", "counts", "frequency", "searches", "search count")}
NOTHING = "(nothing)"
# What databases and analytics write in place of a blank.
NO_CLICK = ("NULL", "null", "\\N", "(none)", "(not set)")
# A label that was picked this rarely, beside the query's commonest, was picked by mistake.
STRAY_SHARE = 0.1


class SearchLog(NamedTuple):
    """A table's documents, each its own id, its judged queries, and the counts of those with no click."""

    documents: dict[str, Document]
    queries: list[JudgedQuery]
    unclicked: dict[str, int]


def read_dataset(
    path: Path,
    plan: Plan,
    *,
    fixed_menu: bool = False,
    labels: Path | None = None,
    options: TableOptions = AS_SAVED,
) -> Dataset:
    """Read and split. `labels` names a list of documents that need have no example."""
    test = None
    if path.is_dir():
        folder = BeirFolder(path)
        documents = folder.documents
        train, dev = (folder.queries(split) if folder.has(split) else [] for split in ("train", "dev"))
        test = partial(folder.queries, "test") if folder.has("test") else None
    else:
        documents, train, _ = read_pairs(path, options)
        dev = []
    if not any(query.relevant for query in train + dev):
        where = " in qrels/train.tsv or qrels/dev.tsv" if path.is_dir() else ""
        raise InputError(f"{path} has no query with a relevant answer{where}")
    if not (train and dev):
        train, dev = divide(train or dev, plan, fixed_menu=fixed_menu)
    return Dataset(str(path), documents | _unlisted(labels, documents, options), train, dev, test)


def read_unsplit(
    path: Path, split: str, options: TableOptions = AS_SAVED, labels: Path | None = None
) -> Dataset:
    """For measuring: one split of a folder, or a whole table, as the dataset's `dev`."""
    if path.is_dir():
        folder = BeirFolder(path)
        documents, queries, unclicked = SearchLog(folder.documents, folder.queries(split), {})
    else:
        documents, queries, unclicked = read_pairs(path, options)
    if not any(query.relevant for query in queries):
        raise InputError(f"{path} has no query with a relevant answer")
    documents |= _unlisted(labels, documents, options)
    return Dataset(str(path), documents, [], queries, unclicked=unclicked)


def read_pairs(path: Path, options: TableOptions = AS_SAVED) -> SearchLog:
    """A table of examples, or a log. A row counts once, or as its `count` says."""
    spellings: dict[str, str] = {}
    searches: dict[str, _Search] = {}
    for row in read_rows(path, PAIR, COUNT | VERDICT, options):
        query, label = row.text("query"), row.text(ANSWER)
        if not query and label and "count" not in row.cells:
            raise row.refusal(
                "the query is blank; fill it in, or list labels that have no example with --labels"
            )
        count = row.count("count") if row.text("count") else 1
        search = searches.setdefault(_identity(query), _Search(query))
        search.count += count
        if label.lower() == NOTHING:
            search.wants_nothing = True
        elif label and label not in NO_CLICK:
            label = spellings.setdefault(_identity(label), label)
            verdict = is_relevant(row, "relevant")
            if search.verdicts.setdefault(label, verdict) != verdict:
                raise row.refusal(f"an earlier row gives {brief(query)} and this label the opposite verdict")
            search.picks[label] += count * verdict
    searches.pop("", None)
    queries = {search: search.judged() for search in searches.values()}
    return SearchLog(
        {label: Document(label) for label in spellings.values()},
        [query for query in queries.values() if query],
        {search.text: search.count for search, query in queries.items() if not query},
    )


class _Search:
    """All the rows of one query."""

    def __init__(self, text: str) -> None:
        self.text, self.count, self.wants_nothing = text, 0, False
        self.verdicts: dict[str, bool] = {}
        self.picks: Counter[str] = Counter()

    def judged(self) -> JudgedQuery | None:
        """None if nobody picked anything, which says nothing of what it should find."""
        slips = STRAY_SHARE * max(self.picks.values(), default=0)
        picked = {label: count for label, count in self.picks.items() if count > slips}
        wrong = tuple(label for label, verdict in self.verdicts.items() if not verdict)
        if not (picked or wrong or self.wants_nothing):
            return None
        return JudgedQuery(
            self.text, tuple(picked), wrong, picks=tuple(picked.values()), searches=max(self.count, 1)
        )


def _unlisted(
    labels: Path | None, documents: dict[str, Document], options: TableOptions
) -> dict[str, Document]:
    # The list may be headed like the examples' answers, or have no heading.
    named = [heading for role, heading in options.columns if role in PAIR[ANSWER]]
    column = {"label": (*named, "document", "title", "name")}
    rows = read_rows(labels, column, options=TableOptions(options.encoding)) if labels else []
    if not rows:
        return {}
    known = {_identity(text) for text in ("", *documents, *(each.title for each in documents.values()))}
    spellings: dict[str, str] = {}
    for row in rows:
        spellings.setdefault(_identity(row.text("label")), row.text("label"))
    return {label: Document(label) for identity, label in spellings.items() if identity not in known}


def _identity(answer: str) -> str:
    """`Profile` and `PROFILE` are one label. In code, which takes several lines, letter case matters."""
    return unicodedata.normalize("NFC", answer) if "\n" in answer else folded(answer)
