"""Reads a query log and drops its rare queries, which may be private, before anything else sees them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from formats.errors import InputError, brief
from formats.ngram import MAX_QUERY_BYTES
from runtime.ngram.completion import tidy
from runtime.tables import Row, read_rows

_PEOPLE = (
    *("user", "end user", "account", "customer", "visitor", "member", "person", "employee", "student"),
    *("patient", "author", "actor", "client", "device", "session"),
)
_IDENTIFIERS = ("", "id", "ids", "uuid", "guid", "pseudo id", "key", "number", "name", "email", "hash", "ip")
QUERY = {"query": ("queries", "search query", "search term", "search", "term", "keyword", "top queries")}
DETAILS = {
    "count": (
        "counts",
        "frequency",
        "freq",
        "searches",
        "search count",
        "query count",
        "hits",
        "impressions",
    ),
    "user": (
        *(who + ending for who in _PEOPLE for ending in _IDENTIFIERS),
        *("who", "uid", "anon id", "anonymous id", "distinct id", "email", "login", "ip", "ip address"),
    ),
    "user count": [f"{kind} users" for kind in ("unique", "distinct", "total", "n", "num", "number of")],
    "users": (),  # either of the last two
}
# A whole number, perhaps with thousands separators or a zero fraction. "1.000" could be either.
WHOLE_NUMBER = re.compile(r"(?P<whole>\d{1,15}|\d{1,3}([, \xa0\u202f'’_]\d{3}){1,4})([.,]00?)?")
EXPONENT_FORM = re.compile(r"\d(\.\d{1,15})?[eE]\+?(0?\d|1[0-4])")
TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson")
HEAD_CHARACTERS = 2000
UNTYPABLE = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]")


def read_log(paths: Iterable[Path], min_count: int) -> dict[str, int]:
    """The queries that are common enough, each in its most used letter case, with their counts."""
    counts: Counter[str] = Counter()
    user_ids: defaultdict[str, set[str]] = defaultdict(set)
    users: dict[str, int] = {}
    for query, row in _searches(paths):
        counts[query] += _count(row)
        key = query.lower()
        if "user count" in row.cells:  # rows may share users, so their numbers cannot be added
            users[key] = max(users.get(key, 1), _number(row, "user count"))
        if "user" in row.cells and users.setdefault(key, 1) < min_count and row.text("user") and _count(row):
            user_ids[key].add(row.text("user").casefold())
            users[key] = max(users[key], len(user_ids[key]))
    if not counts:
        raise InputError("the log holds no queries; expected one a line, or a table with a 'query' column")

    totals: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for query in sorted(counts, key=lambda query: (-counts[query], query)):
        totals[spellings.setdefault(query.lower(), query)] += counts[query]
    kept = {
        query: total
        for query, total in totals.items()
        if min(total, users.get(query.lower(), total)) >= min_count
    }
    if not kept:
        raise InputError(
            f"none of the log's {len(totals):,} distinct queries was seen {min_count} times or more (from "
            "as many users, where known). Rarer ones may be private; for public data, pass --min-count 1"
        )
    return kept


def refuse_log_as_text(path: Path) -> None:
    """Counted as plain text, a log would put its every query and user into the model."""
    if path.suffix.lower() not in TABLE_ENDINGS or not path.is_file():
        return
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        cells = re.split(r"[,;|\t\n:{]", file.read(HEAD_CHARACTERS).lower())
    if {re.sub(r"[\W_]+", " ", cell).strip() for cell in cells} & {"query", *QUERY["query"]}:
        raise InputError(
            f"{path} looks like a query log, and plain text has no privacy floor; add --log, "
            "or end its name in .txt to count all of it"
        )


def _searches(paths: Iterable[Path]) -> Iterator[tuple[str, Row]]:
    for path in paths:
        rows = read_rows(path, QUERY, DETAILS)
        _refuse_table_in_text_file(path, rows)
        _name_users_column(rows)
        _fill_missing_users(rows)
        if _ends_with_total(rows):
            rows.pop()
        for row in rows:
            query = tidy(row.text("query"))
            if query and not UNTYPABLE.search(query) and len(query.lower().encode()) <= MAX_QUERY_BYTES:
                yield query, row


def _refuse_table_in_text_file(path: Path, rows: list[Row]) -> None:
    # Read as whole lines, a table's user names would enter the model.
    first = rows[0].text("query") if rows else ""
    has_header = re.match(r"(?i)(.*[,;|])?\W*query\W*([,;|]|$)", first) and re.search("[,;|]", first)
    if has_header or (rows and all("\t" in row.text("query") for row in rows[:50])):
        raise InputError(
            f"{path} has several columns ({brief(first)}); expected one query a line. "
            "For a table, end its name in .csv or .tsv and head a column 'query'"
        )


def _name_users_column(rows: list[Row]) -> None:
    """A column headed "users" holds ids if it has no numbers, and numbers of users if each could be one."""
    headed = [row for row in rows if "users" in row.cells]
    are_numbers = any(WHOLE_NUMBER.fullmatch(row.text("users")) for row in headed)
    for row in headed:
        if are_numbers and ("count" not in row.cells or _number(row, "count") < _number(row, "users")):
            raise row.refusal("'users' could be ids or numbers of users; head it 'user id' or 'user count'")
        row.cells.setdefault("user count" if are_numbers else "user", row.cells["users"])


def _fill_missing_users(rows: list[Row]) -> None:
    """Where some rows say who searched, the others must not pass the floor by their counts alone."""
    for column, nobody in (("user", ""), ("user count", "1")):
        if any(column in row.cells for row in rows):
            for row in rows:
                row.cells.setdefault(column, nobody)


def _ends_with_total(rows: list[Row]) -> bool:
    return (
        len(rows) > 2
        and rows[-1].text("query").lower().rstrip(":") in ("total", "totals", "grand total", "sum")
        and _count(rows[-1]) == sum(map(_count, rows[:-1]))
    )


def _count(row: Row) -> int:
    for column in ("count", "user count"):
        if column in row.cells:
            return _number(row, column)
    return 1


def _number(row: Row, column: str) -> int:
    text = row.text(column)
    if number := WHOLE_NUMBER.fullmatch(text):
        return int(re.sub(r"\D", "", number["whole"]))
    if EXPONENT_FORM.fullmatch(text):
        return round(float(text))
    raise row.refusal(f"{column} is {brief(text)}; expected a whole number, such as 1200")
