"""Reads a query log and drops its rare queries, which may be private, before anything else sees them."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, takewhile
from pathlib import Path

from formats.errors import InputError, brief
from formats.ngram import MAX_QUERY_BYTES, QueryLog
from formats.tensor import Tensor
from runtime.ngram.completion import tidy
from runtime.tables import Row, read_rows

QUERY = {
    "query": (
        "queries",
        "search query",
        "search term",
        "search",
        "term",
        "keyword",
        "top queries",
        "q",
        "text",
    )
}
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
        "n",
    ),
    "user": (
        *(
            "user id",
            "user ids",
            "user name",
            "uid",
            "anon id",
            "account",
            "account id",
            "customer",
            "customer id",
        ),
        *(
            "visitor",
            "visitor id",
            "client",
            "client id",
            "email",
            "device id",
            "ip",
            "ip address",
            "client ip",
        ),
        *("session", "session id"),
    ),
    "user count": (
        "unique users",
        "distinct users",
        "total users",
        "n users",
        "num users",
        "number of users",
    ),
    "users": (),  # either of the last two
}
# A whole number, perhaps with thousands separators or a zero fraction. "1.000" could be either.
WHOLE_NUMBER = re.compile(r"(?P<whole>\d{1,15}|\d{1,3}([, \xa0\u202f'’_]\d{3}){1,4})([.,]00?)?")
# This much of every count goes to the n-grams, which stand for queries that the model does not hold.
DISCOUNT = 0.75
MAX_REPEATS = 20


def read_log(paths: Iterable[Path], min_count: int) -> dict[str, int]:
    """The queries that are common enough, each in its most used letter case, with their counts."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    users: defaultdict[str, set[str]] = defaultdict(set)
    user_counts: dict[str, int] = {}
    for path in paths:
        rows = read_rows(path, QUERY, DETAILS)
        _refuse_table_in_text_file(path, rows)
        _name_users_column(rows)
        for row in rows:
            query = tidy(row.text("query"))
            key = query.lower()
            if (
                not query
                or re.search(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", key)
                or len(key.encode()) > MAX_QUERY_BYTES
            ):
                continue
            # Rows may share users, so a query is credited with the largest number, not the sum.
            people = _number(row, "user count") if "user count" in row.cells else None
            count = _number(row, "count") if "count" in row.cells else people or 1
            spellings[key][query] += count
            if people is not None:
                user_counts[key] = max(user_counts.get(key, 0), people)
            if "user" in row.cells and count and len(users[key]) < min_count:
                users[key].add(row.text("user").casefold())

    def is_common(key: str) -> bool:
        known = key in users or key in user_counts
        people = max(len(users.get(key, set()) - {""}), user_counts.get(key, 0), 1)
        return spellings[key].total() >= min_count and (not known or people >= min_count)

    kept = {
        min(seen, key=lambda spelling: (-seen[spelling], spelling)): seen.total()
        for key, seen in sorted(spellings.items())
        if is_common(key)
    }
    if not kept:
        raise InputError(
            f"none of the log's {len(spellings):,} distinct queries was seen {min_count} times or more (from "
            "as many users, where known). Rarer ones may be private; for public data, pass --min-count 1"
        )
    return kept


def as_text(counts: Mapping[str, int]) -> Iterator[bytes]:
    """The text to count, shuffled so that any stretch of it is a fair sample of the queries.

    The n-grams predict new queries, which are less skewed than old ones, so a count enters by its root.
    """
    yield b"\n"
    for query in sorted(counts, key=lambda query: hashlib.sha256(query.encode()).digest()):
        yield (query.lower().encode() + b"\n") * min(round(counts[query] ** 0.5), MAX_REPEATS)


def pack_log(counts: Mapping[str, int], max_bytes: int) -> QueryLog:
    """As many of the most counted queries as fit."""
    ranked = sorted(counts, key=lambda query: -counts[query])
    sizes = accumulate(len(query.encode()) + 5 for query in ranked)
    fitting = len(list(takewhile(lambda size: size <= max_bytes, sizes)))
    queries = sorted(ranked[:fitting], key=str.lower)
    discount = DISCOUNT * min(counts.values())
    return QueryLog(
        "".join(query + "\n" for query in queries).encode(),
        Tensor.from_array("fp32", [counts[query] - discount for query in queries]),
        discount * fitting + sum(counts[query] for query in ranked[fitting:]),
    )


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
    """A column headed "users" holds numbers of users if it can: no more on any row than the row's count."""
    headed = [row for row in rows if "users" in row.cells]
    are_numbers = all(WHOLE_NUMBER.fullmatch(row.text("users") or "0") for row in headed)
    for row in headed:
        if are_numbers and ("count" not in row.cells or _number(row, "users") > _number(row, "count")):
            raise row.refusal("'users' could be ids or numbers of users; head it 'user id' or 'user count'")
        row.cells.setdefault("user count" if are_numbers else "user", row.cells["users"])


def _number(row: Row, column: str) -> int:
    number = WHOLE_NUMBER.fullmatch(row.text(column) or "0")
    if not number:
        raise row.refusal(f"{column} is {brief(row.text(column))}; expected a whole number, such as 1200")
    return int(re.sub(r"\D", "", number["whole"]))
