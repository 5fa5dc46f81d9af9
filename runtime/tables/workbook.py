"""Tables in Excel workbooks."""

import io
import re
import zlib
from typing import Any

from formats.errors import InputError, brief
from runtime.tables import grid
from runtime.tables.grid import HEADER_SEARCH_ROWS, Record
from runtime.tables.rows import Headings, Numeral, Row

ENDINGS = (".xlsx", ".xlsm")
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")


def rows(content: bytes, name: str, headings: Headings) -> list[Row]:
    """The one visible sheet that has the header, or the only one that has anything."""
    sheets = _sheets(content, name)
    headers = {
        title: grid.find_header(sheet[:HEADER_SEARCH_ROWS], headings) for title, sheet in sheets.items()
    }
    titles = [title for title, at in headers.items() if at is not None] or list(sheets)
    if len(titles) != 1:
        raise InputError(f"{name} has the sheets {brief(titles)}; expected one {headings.wanted}")
    records, at, source = sheets[titles[0]], headers[titles[0]], f"{name}, sheet {brief(titles[0])}, row"
    if at is not None:
        return grid.rows_under(
            records[:HEADER_SEARCH_ROWS], at, records[HEADER_SEARCH_ROWS:], source, headings
        )
    if (bare := grid.bare_column(records, source, headings)) is None:
        raise grid.no_header(name, ", ".join(records[0].cells), headings)
    return bare


def _sheets(content: bytes, name: str) -> dict[str, list[Record]]:
    from zipfile import BadZipFile

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        opened = (book.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
        sheets = {sheet.name: (sheet.start, sheet.to_python()) for sheet in opened}
    except (
        CalamineError,
        BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
        OSError,
    ) as error:
        raise InputError(f"cannot read {name} as a workbook ({error}); save the table as CSV") from None
    return {
        title: records
        for title, (start, values) in sheets.items()
        if start and (records := _records(values, start[0] + 1))
    }


def _check_size(content: bytes) -> None:
    """The library allocates every cell up to a sheet's far corner, and ends the process if it cannot."""
    from zipfile import ZipFile

    with ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes")
        height = width = 0
        for part in archive.infolist():
            for cell in FILLED_CELL.finditer(archive.read(part)):
                width, height = max(width, _column_number(cell[1])), max(height, int(cell[2]))
        if width * height > MAX_CELLS:
            raise ValueError(f"it spans over {MAX_CELLS:,} cells")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _records(values: list[list[Any]], first_line: int) -> list[Record]:
    records = (Record(line, line, list(map(_text, row))) for line, row in enumerate(values, first_line))
    return [record for record in records if record.width]


def _text(value: object) -> str:
    """A cell as the sheet shows it: a workbook holds 7 as 7.0."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else Numeral(value)
    return str(value).upper() if isinstance(value, bool) else str(value)
