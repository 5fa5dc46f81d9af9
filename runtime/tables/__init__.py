"""The one reader of users' lists and tables: text, CSV, TSV, Excel, JSON and JSON Lines."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from formats.errors import InputError, brief
from formats.files import FilePath, read_capped
from runtime.tables import delimited
from runtime.tables.rows import AS_SAVED, Columns, Every, Headings, Places, Row, TableOptions, UserTable

__all__ = ["AS_SAVED", "Every", "Row", "TableOptions", "read_json", "read_rows", "read_text"]

MAX_FILE_BYTES = 4_000_000_000
JSON_LINES_ENDINGS = (".jsonl", ".ndjson")
WORKBOOK_ENDINGS = (".xlsx", ".xlsm")
TABLE_ENDINGS = (*delimited.ENDINGS, *WORKBOOK_ENDINGS, *JSON_LINES_ENDINGS)
STARTS_WITH_JSON_RECORD = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def decode(content: bytes, name: str, encoding: str | None = None, errors: str = "strict") -> str:
    """Unicode shows its own form. A code page must be named, as a short file cannot tell which it is."""
    try:
        return content.decode(encoding or json.detect_encoding(content), errors).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"--encoding is {brief(encoding)}; expected a name such as cp949") from None
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding or 'UTF-8 or UTF-16'} text; save it as UTF-8, or give a table's "
            "code page with --encoding, such as cp1252 (Western), cp949 (Korean) or cp932 (Japanese)"
        ) from None


def read_text(path: FilePath) -> str:
    return decode(read_capped(path, MAX_FILE_BYTES), os.fspath(path))


def read_json(path: FilePath) -> Any:
    return _parse_json(read_text(path), os.fspath(path))


def read_rows(
    path: FilePath, required: Columns, optional: Columns | None = None, options: TableOptions = AS_SAVED
) -> list[Row]:
    """The rows of a file that are not empty. Its ending gives its format, or else its first lines do.

    Headings match whatever their case and spacing, and may lie below a title. Where one column is
    required, a bare list of values will do: a text file, a JSON list or a table of one column.
    """
    return parse_rows(read_capped(path, MAX_FILE_BYTES), os.fspath(path), required, optional or {}, options)


def parse_rows(
    content: bytes, name: str, required: Columns, optional: Columns, options: TableOptions
) -> list[Row]:
    headings = Headings(required, optional, options.columns)
    ending = os.path.splitext(name)[1].lower()
    if ending in WORKBOOK_ENDINGS:
        from runtime.tables import workbook  # its ZIP and XML libraries are slow to import

        return workbook.rows(content, name, headings)
    if ending in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{name} is a kind of workbook that is not read; save it as .xlsx or CSV")
    text = decode(content, name, options.encoding)
    if "\0" in text:
        raise InputError(f"{name} holds NUL bytes; expected text. Check its ending, or name its --encoding")
    record = STARTS_WITH_JSON_RECORD.match(text)
    if ending == ".json" or (record and record[1]):
        values = _parse_json(text, name)
        if not isinstance(values, list):
            raise InputError(f"{name} holds a JSON {type(values).__name__}; expected a list")
        return _json_rows(enumerate(values, 1), f"{name}, item", headings)
    if ending in JSON_LINES_ENDINGS or record:
        lines = ((line, _parse_json(value, f"{name}, line {line}")) for line, value in delimited.lines(text))
        return _json_rows(lines, f"{name}, line", headings)
    return delimited.rows(text, name, headings)


def _json_rows(values: Iterator[tuple[int, Any]], source: str, headings: Headings) -> list[Row]:
    table = UserTable(source)
    places_by_keys: dict[tuple[str, ...], Places] = {}
    for line, value in values:
        if headings.only and isinstance(value, str):
            value = {headings.only: value}
        if not isinstance(value, dict):
            raise InputError(f"{source} {line}: found {brief(value)}; expected an object {headings.wanted}")
        record = value | headings.nested_fields(value)
        keys = tuple(record)
        if keys not in places_by_keys:
            places_by_keys[keys] = headings.places(keys)
            if not headings.complete(places_by_keys[keys]):
                found = brief(", ".join(keys))
                raise InputError(
                    f"{source} {line}: found the fields {found}; expected some {headings.wanted}"
                )
        table.add(headings.cells(places_by_keys[keys], keys, list(record.values())), line)
    if rows := table.rows:
        headings.require_named([key for keys in places_by_keys for key in keys], f"{source} {rows[0].line}")
    return rows


def _parse_json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}") from None
