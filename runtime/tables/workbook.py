"""Tables in Excel workbooks: which sheet holds one, and what each of its rows shows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice

from formats.errors import InputError, brief
from runtime.tables import grid
from runtime.tables.grid import HEADER_SEARCH_ROWS, Record
from runtime.tables.rows import Headings, Row, UserTable
from runtime.tables.xlsx import Sheet, Unreadable, read_sheets

MAX_CELLS = 50_000_000


def rows(content: bytes, name: str, headings: Headings) -> list[Row]:
    """The one visible sheet that has the header, or the only one that has anything."""
    sheets = {title: sheet for title, sheet in read_sheets(content, name).items() if sheet.cells}
    heads = {title: _head(sheet) for title, sheet in sheets.items()}
    headers = {title: grid.find_header(head, headings) for title, head in heads.items()}
    titles = [title for title, at in headers.items() if at is not None] or list(sheets)
    if len(titles) != 1:
        raise InputError(f"{name} has the sheets {brief(titles)}; expected one {headings.wanted}")
    [title] = titles
    sheet, head, at = sheets[title], heads[title], headers[title]
    source = f"{name}, sheet {brief(title)}, row"
    if at is not None:
        found = _rows_under(sheet, head, at, source, headings)
    elif headings.only and not headings.named and len(columns := _columns(sheet.cells.values())) == 1:
        values = ((line, cells[columns[0]]) for line, cells in sheet.cells.items())
        found = grid.bare_list(values, source, headings.only)
    else:
        raise grid.no_header(name, ", ".join(filter(None, head[0].cells)), headings)
    for row in found:
        for cell in row.cells.values():
            _refuse_unreadable(cell.values() if isinstance(cell, dict) else [cell], source, row.line)
    return found


def _head(sheet: Sheet) -> list[Record]:
    first = dict(islice(sheet.cells.items(), HEADER_SEARCH_ROWS))
    return list(_records(first.items(), _columns(first.values())))


def _columns(rows: Iterable[dict[int, str]]) -> list[int]:
    return sorted({column for cells in rows for column in cells})


def _records(rows: Iterable[tuple[int, dict[int, str]]], columns: list[int]) -> Iterator[Record]:
    for line, cells in rows:
        yield Record(line, line, [cells.get(column, "") for column in columns])


def _rows_under(sheet: Sheet, head: list[Record], at: int, source: str, headings: Headings) -> list[Row]:
    """Only columns that have a heading are the table's, so a stray cell costs nothing."""
    header = sheet.cells[head[at].line]
    _refuse_unreadable(header.values(), source, head[at].line)
    columns = sorted(header)
    if len(columns) * len(sheet.cells) > MAX_CELLS:
        raise InputError(f"{source} {head[at].line}: the table has over {MAX_CELLS:,} cells; split it")
    places = headings.places([header[column] for column in columns])
    required = [columns[place] for role in headings.required for place in places[role]]
    _fill_merged(sheet, head[at].line, required, source)
    below = (
        (line, cells)
        for line, cells in sheet.cells.items()
        if line > head[at].line and not header.keys().isdisjoint(cells)
    )
    grid.refuse_doubtful_header(head, at, source, headings)
    [headed] = _records([(head[at].line, header)], columns)
    return grid.rows_under(headed, _records(below, columns), UserTable(source), headings)


def _fill_merged(sheet: Sheet, header_line: int, required: list[int], source: str) -> None:
    """A cell that is merged down a column belongs to every row beside it."""
    lines, filled = list(sheet.cells), 0
    for top, left, bottom, right in sheet.merged:
        value = sheet.cells.get(top, {}).get(left, "")
        if top <= header_line:
            continue
        if value and any(left < column <= right for column in required):
            raise InputError(f"{source} {top}: {brief(value)} is merged across columns; keep it in one")
        beside = lines[bisect_left(lines, top) : bisect_right(lines, bottom)]
        if (filled := filled + len(beside)) > MAX_CELLS:
            raise InputError(f"{source} {top}: over {MAX_CELLS:,} cells are merged; unmerge them")
        for line in beside:
            sheet.cells[line][left] = value


def _refuse_unreadable(cells: Iterable[str], source: str, line: int) -> None:
    for cell in cells:
        if isinstance(cell, Unreadable):
            raise InputError(f"{source} {line}: {cell}")
