"""The one reader of users' lists and tables: text, CSV, TSV, JSON and JSON Lines."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from formats.errors import InputError, brief
from formats.files import FilePath, read_capped

# A column's name in the code, and the other headings that users give it.
Columns = Mapping[str, Sequence[str]]

MAX_FILE_BYTES = 4_000_000_000
MAX_CELL_CHARACTERS = 100_000_000
HEADER_SEARCH_ROWS = 50
SEPARATORS = ",\t;|"


class Row:
    """The wanted cells of one row, by column name. Only JSON gives values other than strings."""

    __slots__ = ("cells", "number", "source")

    def __init__(self, cells: dict[str, Any], source: str, number: int) -> None:
        self.cells = cells
        self.source = source
        self.number = number

    def text(self, column: str, *, strip: bool = True) -> str:
        """A cell as text, empty where it is missing."""
        value = self.cells.get(column)
        if isinstance(value, list | dict):
            raise self.refusal(f"{column} is {brief(value)}; expected text")
        text = "" if value is None else str(value)
        return text.strip() if strip else text

    def refusal(self, problem: str) -> InputError:
        return InputError(f"{self.source} {self.number}: {problem}")


def read_text(path: FilePath) -> str:
    try:
        text = read_capped(path, MAX_FILE_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{os.fspath(path)} is not UTF-8 (see byte {error.start}); save it as UTF-8 and try again"
        ) from None
    if "\0" in text:
        raise InputError(f"{os.fspath(path)} holds NUL bytes, as UTF-16 does; save it as UTF-8 text")
    return text


def read_json(path: FilePath) -> Any:
    return _parse_json(read_text(path), os.fspath(path))


def read_rows(path: FilePath, required: Columns, optional: Columns | None = None) -> list[Row]:
    """The rows of a file that are not empty. Its ending gives its format.

    Headings match whatever their case and spacing, and may lie below a title. Where one column is
    required, a bare list of values will do: a text file, a JSON list or a table of one column.
    """
    name, text = os.fspath(path), read_text(path)
    headings = _Headings(required, optional or {})
    suffix = os.path.splitext(name)[1].lower()
    if suffix == ".json":
        values = _parse_json(text, name)
        if not isinstance(values, list):
            raise InputError(f"{name} holds a JSON {type(values).__name__}; expected a list")
        return [headings.json_row(value, f"{name}, item", number) for number, value in enumerate(values, 1)]
    if suffix in (".jsonl", ".ndjson"):
        return [
            headings.json_row(_parse_json(line, f"{name}, line {number}"), f"{name}, line", number)
            for number, line in _lines(text)
        ]
    if suffix not in (".csv", ".tsv", ".tab") and headings.only and not _has_tabbed_header(text, headings):
        return [Row({headings.only: line}, f"{name}, line", number) for number, line in _lines(text)]
    return _delimited_rows(text, name, headings)


class _Headings:
    def __init__(self, required: Columns, optional: Columns) -> None:
        self.required = list(required)
        self.only = self.required[0] if len(required) == 1 else None
        self._accepted = {
            column: [_plain(heading) for heading in (column, *others)]
            for column, others in {**required, **optional}.items()
        }
        self._known_keys: dict[tuple[str, ...], dict[str, int]] = {}

    def places(self, headings: Sequence[str]) -> dict[str, int]:
        """Where each wanted column is. A column takes the first of its names that no earlier one took."""
        plain = [_plain(heading) for heading in headings]
        places: dict[str, int] = {}
        for column, accepted in self._accepted.items():
            free = [plain.index(name) for name in accepted if name in plain]
            if free := [place for place in free if place not in places.values()]:
                places[column] = free[0]
        return places

    def missing(self, places: dict[str, int]) -> list[str]:
        return [column for column in self.required if column not in places]

    def json_row(self, value: object, source: str, number: int) -> Row:
        row = Row({}, source, number)
        if self.only and isinstance(value, str):
            row.cells[self.only] = value
            return row
        if not isinstance(value, dict):
            raise row.refusal(f"found {brief(value)}; expected an object with {' and '.join(self.required)}")
        keys = tuple(value)
        if keys not in self._known_keys:
            self._known_keys[keys] = self.places(keys)
        if missing := self.missing(self._known_keys[keys]):
            raise row.refusal(
                f"found the fields {brief(', '.join(keys))}; expected {missing[0]!r} among them"
            )
        row.cells = {column: value[keys[place]] for column, place in self._known_keys[keys].items()}
        return row


def _has_tabbed_header(text: str, headings: _Headings) -> bool:
    """Spreadsheets save a table with tabs as a .txt file."""
    header = _find_header(text, "\t", headings) if "\t" in text else None
    return header is not None and len(header[2]) > 1


def _delimited_rows(text: str, name: str, headings: _Headings) -> list[Row]:
    source = f"{name}, line"
    separators = "\t" + SEPARATORS if name.lower().endswith((".tsv", ".tab")) else SEPARATORS
    header = _find_header(text, separators, headings)
    if header is None:
        return _bare_column(text, name, separators[0], headings)
    separator, header_line, names = header
    places = headings.places(names)
    plain = [_plain(heading) for heading in names]
    if twice := [names[place] for place in places.values() if plain.count(plain[place]) > 1]:
        raise InputError(f"{source} {header_line}: two columns are headed {twice[0]!r}; rename one")
    rows = []
    for number, cells in _records(text, name, separator, header_line):
        row = Row(
            {column: cells[place] for column, place in places.items() if place < len(cells)}, source, number
        )
        if any(cell.strip() for cell in cells[len(names) :]):
            raise row.refusal(
                f"found {len(cells)} cells under {len(names)} headings; quote text that holds {separator!r}"
            )
        if cells != names:  # joined exports repeat their header
            rows.append(row)
    return rows


def _find_header(text: str, separators: str, headings: _Headings) -> tuple[str, int, list[str]] | None:
    """The separator, line number and cells of the row that names most columns, required ones included."""
    best, most = None, 0
    for number, line in islice(_lines(text), HEADER_SEARCH_ROWS):
        for separator in separators:
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            places = headings.places(cells)
            if not headings.missing(places) and len(places) > most:
                best, most = (separator, number, cells), len(places)
    # Under a lone heading, a value may look like one: a menu can have an item called "Name".
    if (
        best
        and len(best[2]) == 1
        and best[1] != next(_lines(text))[0]
        and _plain(best[2][0]) != headings.only
    ):
        return None
    return best


def _bare_column(text: str, name: str, separator: str, headings: _Headings) -> list[Row]:
    records = list(_records(text, name, separator, 0)) if headings.only else []
    is_table = any(all(other in line for _, line in _lines(text)) for other in "\t;|") and len(records) > 1
    if not headings.only or is_table or any(cell.strip() for _, cells in records for cell in cells[1:]):
        first = next(_lines(text), (0, ""))[1]
        wanted = " and ".join(headings.required)
        raise InputError(f"{name} has no header row naming {wanted}; its first row is {brief(first)}")
    return [Row({headings.only: cells[0]}, f"{name}, line", number) for number, cells in records]


def _records(text: str, name: str, separator: str, after: int) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row below line `after` that is not empty."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    lines = islice(io.StringIO(text, newline=None), after, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = after + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield number, cells
            number = after + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: {error}; quote a cell that starts with a quote mark, and double its own"
        ) from None


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            yield number, line.rstrip("\n")


def _parse_json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}") from None


def _plain(heading: str) -> str:
    return re.sub(r"[\s._-]", "", heading).casefold()
