"""Rows of cells, from a text or a sheet: which is the header, and what lies under it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from formats.errors import InputError, brief
from runtime.tables.rows import Headings, Row, UserTable, heading_key

HEADER_SEARCH_ROWS = 50
MAX_TITLE_ROWS = 5


class Record(NamedTuple):
    """A row that is not empty, and its first and last line."""

    line: int
    last_line: int
    cells: list[str]

    @property
    def width(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def find_header(head: Sequence[Record], headings: Headings) -> int | None:
    """The first record that names the required roles. One of a single cell may be a title, so it yields."""
    found = [at for at, record in enumerate(head) if headings.complete(headings.places(record.cells))]
    at = next((at for at in found if head[at].width > 1), None)
    if at is not None and (at == found[0] or heads_columns(head, at)):
        return at
    # In a list, a value may look like a heading: a menu can have an item called "Name".
    lone = (at for at in found if not at or headings.is_certain(head[at].cells) or _follows_gap(head, at))
    return next(lone, None)


def heads_columns(head: Sequence[Record], at: int) -> bool:
    """Whether a record starts the rows that have several cells, and is not the only one."""
    wide = [number for number, record in enumerate(head) if record.width > 1]
    return len(wide) > 1 and wide[0] == at


def rows_under(headed: Record, below: Iterable[Record], table: UserTable, headings: Headings) -> list[Row]:
    header, where = headed.cells, f"{table.source} {headed.line}"
    places = headings.places(header)
    headings.require_named(header, where)
    headings.require_distinct(places, header, where)
    for line, _, cells in below:
        if any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{table.source} {line}: found {len(cells)} cells under {len(header)} headings; "
                "quote a cell with a separator"
            )
        if not _repeats(cells, header):
            table.add(headings.cells(places, header, cells), line)
    return table.rows


def bare_list(values: Iterable[tuple[int, str]], source: str, role: str) -> list[Row]:
    table = UserTable(source)
    for line, value in values:
        table.add({role: value}, line)
    return table.rows


def bare_column(records: Sequence[Record], source: str, headings: Headings) -> list[Row] | None:
    """The values of a table that has one column and no header."""
    is_wide = any(cell.strip() for record in records for cell in record.cells[1:])
    if is_wide or headings.named or not headings.only:
        return None
    return bare_list(((line, cells[0]) for line, _, cells in records), source, headings.only)


def no_header(name: str, first_row: str, headings: Headings) -> InputError:
    return InputError(f"{name} has no header row {headings.wanted}; its first row is {brief(first_row)}")


def refuse_doubtful_header(head: Sequence[Record], at: int, source: str, headings: Headings) -> None:
    """What stands above the header is dropped as a title, so it must not be data."""
    header = head[at]
    if not headings.only or headings.only in headings.named.values():
        return
    apart = [n for n in range(at, len(head)) if _follows_gap(head, n) and headings.is_certain(head[n].cells)]
    above = [record for record in head[:at] if not record.cells[0].startswith(("#", "sep="))]
    is_weak = header.width == 1 or not headings.is_certain(header.cells)
    is_long = len(above) > 1 and len(above) >= min(len(head) - at - 1, MAX_TITLE_ROWS + 1)
    if (is_weak and is_long) or (at not in apart and any(each.width >= header.width for each in above)):
        rival = above[0]
    elif apart and not headings.is_certain(header.cells) and head[apart[0]].width >= header.width:
        rival = head[apart[0]]
    else:
        return
    raise InputError(
        f"{source} {header.line}: {brief(', '.join(header.cells))} may be the header, but so may line "
        f"{rival.line}; start with the header, or name its heading with --column {headings.only}=HEADING"
    )


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Joined exports repeat their header. In one column, another letter case makes it a value."""
    if len(cells) != len(header) or header[-1].casefold().strip() not in cells[-1].casefold():
        return False
    if len(header) == 1:
        return cells[0].removeprefix("\ufeff") == header[0]
    return all(
        heading_key(cell.strip('\ufeff"')) == heading_key(name)
        for cell, name in zip(cells, header, strict=True)
    )


def _follows_gap(head: Sequence[Record], at: int) -> bool:
    return at > 0 and head[at].line > head[at - 1].last_line + 1
