"""`DATA` to a dataset: a BEIR folder, or one table of pairs."""

import unicodedata
from collections import defaultdict
from functools import partial
from pathlib import Path

from formats.errors import InputError, brief
from runtime.tables import AS_SAVED, TableOptions, read_rows
from trainer.data.beir import VERDICT, BeirFolder, is_relevant, judged_query
from trainer.data.dataset import Dataset, Document, Query, folded
from trainer.data.splits import divide
from trainer.job.plan import Plan

DATA_HELP = "a BEIR folder, or a CSV, TSV or JSON Lines file with the columns query and label (or document)"
# Beside a document, a label is the verdict on the pair, as in most published sets.
ANSWER = "label or document"
PAIR = {"query": (), ANSWER: ("document", "label")}


def read_dataset(
    path: Path,
    plan: Plan,
    *,
    fixed_menu: bool = False,
    labels: Path | None = None,
    options: TableOptions = AS_SAVED,
) -> Dataset:
    """Read and split. `labels` names a list of documents that need have no example."""
    reserve = None
    if path.is_dir():
        folder = BeirFolder(path)
        documents = folder.documents
        train, dev = (folder.queries(split) if folder.has(split) else [] for split in ("train", "dev"))
        reserve = partial(folder.queries, "test") if folder.has("test") else None
    else:
        documents, train = read_pairs(path, options)
        dev = []
    if not any(query.relevant for query in train + dev):
        where = " in qrels/train.tsv or qrels/dev.tsv" if path.is_dir() else ""
        raise InputError(f"{path} has no query with a relevant answer{where}")
    if not (train and dev):
        train, dev = divide(train or dev, plan, fixed_menu=fixed_menu)
    return Dataset(str(path), documents | _unlisted(labels, documents, options), train, dev, reserve)


def read_unsplit(
    path: Path, split: str, options: TableOptions = AS_SAVED, labels: Path | None = None
) -> Dataset:
    """For measuring: one split of a folder, or a whole table, as the dataset's `dev`."""
    if path.is_dir():
        folder = BeirFolder(path)
        documents, queries = folder.documents, folder.queries(split)
    else:
        documents, queries = read_pairs(path, options)
    if not any(query.relevant for query in queries):
        raise InputError(f"{path} has no query with a relevant answer")
    return Dataset(str(path), documents | _unlisted(labels, documents, options), [], queries)


def read_pairs(path: Path, options: TableOptions = AS_SAVED) -> tuple[dict[str, Document], list[Query]]:
    """The documents, each its own id, and the queries of a table. A blank label marks a no-match query."""
    spellings: dict[str, str] = {}
    judged: dict[str, dict[str, bool]] = defaultdict(dict)
    for row in read_rows(path, PAIR, VERDICT, options):
        query, label = row.text("query"), row.text(ANSWER)
        if not query:
            raise row.refusal(
                "the query is blank; fill it in, or list labels that have no example with --labels"
            )
        verdicts = judged[query]
        if label:
            label = spellings.setdefault(_identity(label), label)
            verdict = is_relevant(row, "relevant")
            if verdicts.setdefault(label, verdict) != verdict:
                raise row.refusal(f"an earlier row gives {brief(query)} and this label the opposite verdict")
    documents = {label: Document(label) for label in spellings.values()}
    return documents, [judged_query(query, verdicts) for query, verdicts in judged.items()]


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
