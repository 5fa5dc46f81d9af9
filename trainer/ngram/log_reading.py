"""Reads a query log and drops its rare queries, which may be private, before anything else sees them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path

from formats.errors import InputError, brief
from formats.ngram import MAX_QUERY_BYTES
from runtime import tables
from runtime.ngram.completion import tidy
from runtime.tables import AS_SAVED, Every, Row, TableOptions, delimited
from runtime.tables.rows import heading_key
from trainer.ngram.corpus import read_files, read_start
from trainer.ngram.query_log import as_text

_PEOPLE = ("user", "end user", "account", "customer", "member", "person", "employee", "student", "patient")
_TRACES = ("session", "device", "cookie", "client", "visitor", "anonymous", "distinct", "author", "actor")
_IDENTIFIERS = ("", "id", "ids", "uuid", "guid", "key", "number", "name", "email", "hash")
QUERY = {"query": ("queries", "search query", "search term", "search", "term", "keyword", "top queries")}
DETAILS = {
    "count": ("counts", "frequency", "freq", "searches", "search count", "query count"),
    "user": Every(
        [who + ending for who in _PEOPLE for ending in _IDENTIFIERS] + ["who", "uid", "email", "login"]
    ),
    # One person may have many of these, so they can lower a number of people, but never vouch for it.
    "trace": Every(
        [what + ending for what in _TRACES for ending in _IDENTIFIERS]
        + [who + "ip" for who in ("", "remote", *_PEOPLE)]
        + ["user pseudo id", "anon id"]
        + ["ip address", "remote addr", "email address", "user email address", "properties.distinct_id"]
    ),
    "user count": [f"{kind} users" for kind in ("unique", "distinct", "total", "n", "num", "number of")],
    "users": (),  # either ids or a count
}
ROLES = ("query", "count", "user", "user count")
UNTYPABLE = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]")
QUERY_FIELD = re.compile(r'(?i)(^|[\s?&{,])"?(q|query|search.?(query|term))("\s*:|=)')
NOBODY = {
    "",
    "-",
    "null",
    "\\n",
    "n/a",
    "na",
    "nan",
    "none",
    "undefined",
    "unknown",
    "anonymous",
    "guest",
    "(not set)",
}
RECORD_ENDINGS = (*tables.TABLE_ENDINGS, ".json", ".log")

# The role and heading of each column that identifies someone.
Columns = frozenset[tuple[str, str]]


def read_log(
    paths: Iterable[Path], min_count: int, options: TableOptions = AS_SAVED, *, needs_users: bool = True
) -> dict[str, int]:
    """The queries that are common enough, each in its most used letter case, with their counts."""
    counts: Counter[str] = Counter()
    people: defaultdict[tuple[str, Columns], _People] = defaultdict(_People)
    for path in paths:
        rows = _rows(path, options)
        columns = _identifying_columns(rows)
        says_who = any(role == "user" for role, _ in columns) or any(
            "user count" in row.cells for row in rows
        )
        if rows and needs_users and min_count > 1 and not says_who:
            raise InputError(
                f"{path} does not say who searched, so one person's repeats would pass the privacy floor; "
                "name that column with --column user=HEADING, or accept counts alone with --no-users"
            )
        for query, row in _searches(rows):
            counts[query] += (count := _count(row))
            if count and min_count > 1 and (says_who or columns):
                people[query.lower(), columns].add(row, columns, min_count)
    if not counts:
        raise InputError("the log holds no queries; expected one a line, or a table with a 'query' column")

    totals: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for query in sorted(counts, key=lambda query: (-counts[query], query)):
        totals[spellings.setdefault(query.lower(), query)] += counts[query]
    # Logs with other headings may know one person by two ids, so their people cannot be added.
    enough = {query for (query, _), searchers in people.items() if searchers.number >= min_count}
    too_few = {query for query, _ in people} - enough
    kept = {query: n for query, n in totals.items() if n >= min_count and query.lower() not in too_few}
    if not kept:
        raise InputError(
            f"none of the log's {len(totals):,} distinct queries was seen {min_count} times or more (from "
            "as many users, where known). Rarer ones may be private; for public data, pass --min-count 1"
        )
    return kept


def read_texts(paths: Iterable[Path], options: TableOptions, *, log: bool) -> list[bytes]:
    """For measuring: each file's text or, for a query log, all its queries one a line."""
    if log:
        return [b"".join(as_text(read_log([path], 1, options)))[1:] for path in paths]
    return [b"".join(read_files([path])) for path in paths]


def refuse_log_as_text(path: Path) -> None:
    """Counted as plain text, a log would put its every query and user into the model."""
    start = read_start(path, delimited.HEAD_CHARACTERS) if path.is_file() else b""
    text = tables.decode(start, str(path), errors="replace")
    if any(ending.lower() in RECORD_ENDINGS for ending in path.suffixes) or _has_columns(text):
        raise InputError(
            f"{path} looks like a table or a query log, and plain text has no privacy floor; add --log, "
            "or --no-log to count all of it as text"
        )


class _People:
    """How many searched for one query: the least that any column allows."""

    def __init__(self) -> None:
        self._ids: defaultdict[str, set[str]] = defaultdict(set)
        self._counted: int | None = None

    def add(self, row: Row, columns: Columns, enough: int) -> None:
        if "user count" in row.cells:  # rows may share people, so their numbers cannot be added
            self._counted = max(self._counted or 0, row.count("user count"))
        for role, heading in columns:
            ids = self._ids[heading]
            if len(ids) < enough and (who := _identity(row, role, heading)):
                ids.add(who)

    @property
    def number(self) -> int:
        counted = [] if self._counted is None else [self._counted]
        return min([*counted, *map(len, self._ids.values())], default=0)


def _rows(path: Path, options: TableOptions) -> list[Row]:
    name = str(path.with_suffix("") if path.suffix.lower() == ".zst" else path)
    content = read_start(path, tables.MAX_FILE_BYTES + 1)
    if len(content) > tables.MAX_FILE_BYTES:
        raise InputError(f"{path} is above the limit of {tables.MAX_FILE_BYTES:,} bytes")
    rows = tables.parse_rows(content, name, QUERY, DETAILS, options)
    # Read as whole lines, a table's user names would enter the model.
    if rows and len(rows[0].cells) == 1 and _has_columns("\n".join(row.text("query") for row in rows[:50])):
        raise InputError(
            f"{path} has several columns ({brief(rows[0].text('query'))}); expected one query a line. "
            "For a table, head a column 'query', or name it with --column query=HEADING"
        )
    _name_users_column(rows)
    last = rows[-1].text("query").lower().rstrip(":") if len(rows) > 2 else ""
    if last in ("total", "totals", "grand total", "sum") and _count(rows[-1]) == sum(map(_count, rows[:-1])):
        rows.pop()
    return rows


def _has_columns(text: str) -> bool:
    """Whether a text holds records. Prose has spaces after its commas, so there it takes a heading too."""
    has_field = [bool(QUERY_FIELD.search(line)) for _, line in islice(delimited.lines(text), 50)]
    if tables.STARTS_WITH_JSON_RECORD.match(text) or sum(has_field) > len(has_field) / 2:
        return True
    if not (separator := delimited.separator_of(text)):
        return False
    headings = {
        heading_key(cell) for record in delimited.head_of(text, separator)[:5] for cell in record.cells
    }
    is_prose = separator != "\t" and text.count(f"{separator} ") > text.count(separator) / 2
    return not is_prose or not headings.isdisjoint(map(heading_key, ("q", "query", *QUERY["query"])))


def _searches(rows: list[Row]) -> Iterator[tuple[str, Row]]:
    for row in rows:
        query = tidy(row.text("query"))
        if query and not UNTYPABLE.search(query) and len(query.lower().encode()) <= MAX_QUERY_BYTES:
            yield query, row


def _name_users_column(rows: list[Row]) -> None:
    """A column headed "users" holds ids if it has no numbers, and numbers of users if each could be one."""
    headed = [row for row in rows if "users" in row.cells]
    are_numbers = any(re.fullmatch(r"[\d,. ]+", row.text("users")) for row in headed)
    for row in headed:
        if not are_numbers:
            row.cells.setdefault("user", {})["users"] = row.cells["users"]
        elif "count" not in row.cells or _count(row) < row.count("users"):
            raise row.refusal(
                "'users' could be ids or numbers; say --column user=users or --column user-count=users"
            )
        else:
            row.cells.setdefault("user count", row.cells["users"])


def _identifying_columns(rows: list[Row]) -> Columns:
    """Those that are filled anywhere. Their blank and missing cells count as nobody."""
    found: set[tuple[str, str]] = set()
    for role, row in product(("user", "trace"), rows):
        for heading in row.cells.get(role, ()):
            if (role, heading) not in found and _identity(row, role, heading):
                found.add((role, heading))
    return frozenset(found)


def _identity(row: Row, role: str, heading: str) -> str:
    value = row.cells.get(role, {}).get(heading)
    if isinstance(value, list | dict):
        raise row.refusal(
            f"{heading} is not one value; name the field in it, as in --column user={heading}.id"
        )
    who = str(value).strip().casefold().removesuffix(".0")
    return "" if who in NOBODY else who


def _count(row: Row) -> int:
    role = "count" if "count" in row.cells else "user count"
    return row.count(role) if role in row.cells else 1
