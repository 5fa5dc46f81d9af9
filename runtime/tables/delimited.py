"""Tables and lists that are saved as text."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from formats.errors import InputError
from runtime.tables import grid
from runtime.tables.grid import HEADER_SEARCH_ROWS, Record
from runtime.tables.rows import Headings, Row, UserTable

TABBED_ENDINGS = (".tsv", ".tab")
ENDINGS = (".csv", *TABBED_ENDINGS)
SEPARATORS = ",\t;|"
MAX_CELL_CHARACTERS = 100_000_000
HEAD_CHARACTERS = 100_000
QUOTING_ADVICE = "close the quote, or quote the whole cell and double its own quote marks"


def rows(text: str, name: str, headings: Headings) -> list[Row]:
    source = f"{name}, line"
    usual = "\t" if name.lower().endswith(TABBED_ENDINGS) else ","
    separator, head, at = _find_header(text, usual, headings)
    if headings.only and not name.lower().endswith(ENDINGS) and not headings.named:
        # A line of a list may hold a comma and a word such as "name". Spreadsheets save .txt with tabs.
        header = head[at].cells if head else []
        is_known = len(headings.places(header)) > 1 or headings.is_certain(header)
        is_table = separator == "\t" or (is_known and any(each.width > 1 for each in head[at + 1 :]))
        if len(header) < 2 or not is_table:
            return grid.bare_list(lines(text), source, headings.only)
    if head:
        below = _records(text, separator, source, head[at].line - 1)
        head[at:] = islice(below, HEADER_SEARCH_ROWS + 1)  # read strictly this time
        grid.refuse_doubtful_header(head, at, source, headings)
        table = UserTable(source, has_semicolons=separator == ";")
        return grid.rows_under(head[at], chain(head[at + 1 :], below), table, headings)
    is_list = headings.only and separator_of(text) in (None, usual)
    bare = grid.bare_column(list(_records(text, usual, source)), source, headings) if is_list else None
    if bare is None:
        raise grid.no_header(name, next(lines(text), (0, ""))[1], headings)
    return bare


def lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            yield number, line.rstrip("\n")


def separator_of(text: str) -> str | None:
    """The mark that divides most of a text's first rows into the same number of cells, if one does."""
    for separator in SEPARATORS:
        widths = Counter(len(record.cells) * (record.width > 1) for record in head_of(text, separator))
        if any(width and count > max(widths.total() * 0.7, 1) for width, count in widths.items()):
            return separator
    return None


def head_of(text: str, separator: str) -> list[Record]:
    """The first records, read leniently, since a title need not be quoted well."""
    return list(islice(_records(text[:HEAD_CHARACTERS], separator, "line", strict=False), HEADER_SEARCH_ROWS))


def _find_header(text: str, usual: str, headings: Headings) -> tuple[str, list[Record], int]:
    """The separator, the first records and the header's place among them. No records if it has none."""
    found = [
        (separator, head, at)
        for separator in dict.fromkeys(usual + SEPARATORS)
        if (at := grid.find_header(head := head_of(text, separator), headings)) is not None
    ]

    def rank(reading: tuple[str, list[Record], int]) -> tuple[bool, int, int]:
        header = reading[1][reading[2]]
        return header.width == 1, header.line, -len(headings.places(header.cells))

    return min(found, key=rank, default=(usual, [], 0))


def _records(text: str, separator: str, source: str, after: int = 0, strict: bool = True) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    below = islice(io.StringIO(text, newline=None), after, None)
    reader = csv.reader(below, delimiter=separator, skipinitialspace=True, strict=strict)
    line, width = after + 1, 0
    try:
        for cells in reader:
            last_line = after + reader.line_num
            if strict and last_line > line and _holds_rows(cells, separator, width):
                raise csv.Error(f"a quote mark joins this row to line {last_line}")
            if any(map(str.strip, cells)):
                width = width or len(cells)
                yield Record(line, last_line, cells)
            line = last_line + 1
    except csv.Error as error:
        raise InputError(f"{source} {line}: {error}; {QUOTING_ADVICE}") from None


def _holds_rows(cells: list[str], separator: str, width: int) -> bool:
    """Whether a record's lines look like rows, as when a later row's quote mark closes a stray one."""
    parts = [part for part in separator.join(cells).split("\n") if part.strip()]
    if separator == "\t":  # which text holds only to indent, and which many programs write without quoting
        has_tabs = any("\t" in cell for cell in cells) and all("\t" in part.strip() for part in parts)
        return len(parts) > 1 and (width == 1 or has_tabs)
    # Prose has a space after its commas, and code is indented.
    counts = {part.count(separator) - part.count(f"{separator} ") for part in parts}
    return (
        len(parts) > 1 + (width == 1)
        and counts == {width - 1}
        and not any(part[0].isspace() for part in parts)
    )
