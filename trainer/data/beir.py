"""BEIR folders: corpus.jsonl, queries.jsonl and qrels/*.tsv, with nomatch.json and menus.jsonl if any."""

import math
from collections import defaultdict
from pathlib import Path

from formats.errors import InputError, brief
from runtime.tables import Row, read_json, read_rows
from trainer.data.dataset import Document, JudgedQuery

VERDICT = {"relevant": ("is relevant", "relevance", "label", "grade", "score")}


class BeirFolder:
    def __init__(self, folder: Path, queries_file: str = "queries.jsonl") -> None:
        self._folder = folder
        self._queries_file = queries_file
        corpus = read_rows(folder / "corpus.jsonl", {"id": ()}, {"title": (), "text": ()})
        self.documents = {key: _document(row) for key, row in _by_id(corpus)}
        queries = read_rows(folder / queries_file, {"id": (), "text": ()})
        self._texts = {key: row.text("text") for key, row in _by_id(queries)}

    def has(self, split: str) -> bool:
        return self._qrels(split).exists()

    def queries(self, split: str) -> list[JudgedQuery]:
        """The queries that `qrels/<split>.tsv` judges, then the split's no-match queries."""
        judged: dict[str, dict[str, bool]] = defaultdict(dict)
        for row in read_rows(self._qrels(split), {"query-id": (), "corpus-id": ("doc-id",)}, VERDICT):
            query, document = row.text("query-id"), row.text("corpus-id")
            if query not in self._texts:
                raise row.refusal(f"query {brief(query)} is not in {self._queries_file}")
            judged[query][document] = is_relevant(row, "relevant")
        named = {document for verdicts in judged.values() for document in verdicts}
        if named and named.isdisjoint(self.documents):
            raise InputError(
                f"{self._qrels(split)} names no document of corpus.jsonl; see {brief(min(named))}"
            )
        for query in self._no_match_ids(split):
            judged.setdefault(query, {})
        menus = self._menus()
        return [self._query(query, verdicts, menus.get(query)) for query, verdicts in judged.items()]

    def _query(self, key: str, verdicts: dict[str, bool], menu: tuple[str, ...] | None) -> JudgedQuery:
        """As in BEIR, a missing answer is a miss, and a document with the query's id is no result."""
        present = {document: verdict for document, verdict in verdicts.items() if document in self.documents}
        query = _judged_query(self._texts[key], present)
        return query._replace(
            menu=menu,
            own_id=key if key in self.documents and key not in query.relevant else None,
            unanswerable=len(present) < len(verdicts) and not query.relevant,
        )

    def _qrels(self, split: str) -> Path:
        return self._folder / "qrels" / f"{split}.tsv"

    def _no_match_ids(self, split: str) -> list[str]:
        path = self._folder / "nomatch.json"
        splits = read_json(path) if path.exists() else {}
        ids = splits.get(split, []) if isinstance(splits, dict) else None
        if not isinstance(ids, list) or not all(str(query) in self._texts for query in ids):
            raise InputError(f"{path} must map each split's name to a list of ids from {self._queries_file}")
        return [str(query) for query in ids]

    def _menus(self) -> dict[str, tuple[str, ...]]:
        path = self._folder / "menus.jsonl"
        menus = {}
        for row in read_rows(path, {"query-id": (), "candidates": ()}) if path.exists() else []:
            menu = row.cells["candidates"]
            if not isinstance(menu, list) or not all(str(document) in self.documents for document in menu):
                raise row.refusal("candidates must be a list of ids from corpus.jsonl")
            menus[row.text("query-id")] = tuple(map(str, menu))
        return menus


def _judged_query(text: str, verdicts: dict[str, bool]) -> JudgedQuery:
    relevant = tuple(document for document, verdict in verdicts.items() if verdict)
    return JudgedQuery(text, relevant, tuple(document for document in verdicts if not verdicts[document]))


def is_relevant(row: Row, column: str) -> bool:
    """A verdict, as a word or a grade. Without the column, every row is relevant."""
    if column not in row.cells:
        return True
    verdict = row.text(column).lower()
    if verdict in ("true", "yes", "y", "false", "no", "n"):
        return verdict[0] in "ty"
    try:
        grade = float(verdict.replace(",", "."))
    except ValueError:
        grade = math.nan
    if not math.isfinite(grade):
        raise row.refusal(f"{column} is {brief(verdict)}; expected a number, yes, no, true or false")
    return grade > 0


def _document(row: Row) -> Document:
    if "title" not in row.cells and "text" not in row.cells:
        raise row.refusal("found neither 'text' nor 'title'; expected the document under one of them")
    return Document(row.text("title"), row.text("text", strip=False))


def _by_id(rows: list[Row]) -> list[tuple[str, Row]]:
    found: dict[str, Row] = {}
    for row in rows:
        key = row.text("id")
        if not key or found.setdefault(key, row).cells != row.cells:
            raise row.refusal(f"the id {brief(key)} is blank or already used; expected a unique one")
    return list(found.items())
