"""The filled cells of an .xlsx file (ECMA-376), as its sheets show them.

The XML is read here because no library gives all that this takes: python-calamine drops number formats and
allocates every cell up to a sheet's far corner, and openpyxl gives merged cells only by making each one.
"""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse
from zipfile import BadZipFile, ZipFile

from formats.errors import InputError
from runtime.tables.number_formats import BUILT_IN, NumberFormat

MAX_UNPACKED_BYTES = 1_000_000_000
REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
ESCAPE = re.compile(r"_x((?!D[89A-F])[0-9A-F]{4})_", re.IGNORECASE)
TRUE = ("1", "true")


class Unreadable(str):
    """Stands for a cell that has no value to read, and says why."""


class Sheet(NamedTuple):
    cells: dict[int, dict[int, str]]  # by row, in order, and then by column
    merged: list[tuple[int, int, int, int]]  # top, left, bottom and right


def read_sheets(content: bytes, name: str) -> dict[str, Sheet]:
    """The visible sheets, by title."""
    damage = (BadZipFile, zlib.error, ParseError, EOFError, OSError, RuntimeError, LookupError, ValueError)
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes")
            book = _Workbook(archive)
            return {title: book.sheet(part) for part, title in book.titles.items()}
    except damage as error:
        raise InputError(f"cannot read {name} as a workbook ({error}); save the table as CSV") from None


class _Workbook:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        main = self._related("")["officeDocument"]
        related = self._related(main)
        self.titles: dict[str, str] = {}
        self._is_1904 = self._is_uncalculated = False
        for tag, element in self._elements(main, "workbookPr", "calcPr", "sheet"):
            self._is_1904 |= element.get("date1904") in TRUE
            self._is_uncalculated |= element.get("fullCalcOnLoad") in TRUE
            if tag == "sheet" and element.get("state", "visible") == "visible":
                [link] = (value for key, value in element.items() if key.endswith("}id"))
                self.titles[related[link]] = element.attrib["name"]
        folder = posixpath.dirname(main)
        strings = related.get("sharedStrings", f"{folder}/sharedStrings.xml")
        self._strings = [_text(item) for _, item in self._elements(strings, "si", optional=True)]
        self._formats = self._read_formats(related.get("styles", f"{folder}/styles.xml"))

    def sheet(self, part: str) -> Sheet:
        rows: dict[int, dict[int, str]] = {}
        merged = []
        line = 0
        for tag, element in self._elements(part, "row", "mergeCell"):
            if tag == "mergeCell":
                first, _, last = element.attrib["ref"].partition(":")
                merged.append((*_place(first), *_place(last or first)))
                continue
            line, column = int(element.get("r", line + 1)), 0
            for cell in element:
                line, column = _place(cell.attrib["r"]) if "r" in cell.attrib else (line, column + 1)
                if len(cell) and (shown := self._shown(cell)).strip():
                    rows.setdefault(line, {})[column] = shown
        return Sheet(dict(sorted(rows.items())), merged)

    def _shown(self, cell: Element) -> str:
        parts = {_local(child.tag): child for child in cell}
        if "is" in parts:
            return _text(parts["is"])
        kind, value = cell.get("t", "n"), (parts["v"].text or "") if "v" in parts else None
        # A program that cannot calculate stores nothing or 0, and asks the spreadsheet to do it on opening.
        is_pending = value in ("", "0") and self._is_uncalculated and kind == "n"
        if "f" in parts and (value is None or is_pending or (not value and kind != "str")):
            return Unreadable(
                f"the formula in {cell.get('r', 'a cell')} has no stored value; "
                "open the workbook in a spreadsheet program, and save it again"
            )
        if not value:
            return ""
        match kind:
            case "s":
                return self._strings[int(value)]
            case "n":
                return self._formats.get(int(cell.get("s", 0)), _GENERAL).show(float(value))
            case "b":
                return "TRUE" if value in TRUE else "FALSE"
            case "e":
                return Unreadable(f"{cell.get('r', 'a cell')} shows the error {value}; correct or clear it")
        return _unescaped(value)

    def _read_formats(self, part: str) -> dict[int, NumberFormat]:
        codes, styles = dict(BUILT_IN), []
        for tag, element in self._elements(part, "numFmts", "cellXfs", optional=True):
            if tag == "numFmts":
                codes |= {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in element}
            else:
                styles = [int(each.get("numFmtId", 0)) for each in element]
        formats = {key: NumberFormat(codes[key], self._is_1904) for key in codes.keys() & styles}
        return {style: formats[key] for style, key in enumerate(styles) if key in formats}

    def _related(self, part: str) -> dict[str, str]:
        """The parts that one refers to, by the link's id and by its kind."""
        folder, name = posixpath.split(part)
        related = {}
        for _, link in self._elements(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"):
            target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            related[link.attrib["Id"]] = related[link.attrib["Type"].rpartition("/")[2]] = target
        return related

    def _elements(self, part: str, *tags: str, optional: bool = False) -> Iterator[tuple[str, Element]]:
        """Each is emptied once it has been used, so a sheet's XML is never in memory at once."""
        if part.lower() in self._parts:
            with self._archive.open(self._parts[part.lower()]) as file:
                for _, element in iterparse(file):
                    if (tag := _local(element.tag)) in tags:
                        yield tag, element
                        element.clear()
        elif not optional:
            raise ValueError(f"it lacks {part}")


_GENERAL = NumberFormat("General")


@cache
def _local(tag: str) -> str:
    """Without its namespace, which differs between strict and ordinary files."""
    return tag.rpartition("}")[2]


def _place(reference: str) -> tuple[int, int]:
    if not (found := REFERENCE.fullmatch(reference)):
        raise ValueError(f"{reference[:20]!r} is no cell's name")
    return int(found[2]), _column_number(found[1])


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _text(item: Element) -> str:
    """A string and its formatted runs, without the readings that Japanese text carries."""
    runs = (run for child in item if _local(child.tag) != "rPh" for run in child.iter())
    return _unescaped("".join(run.text or "" for run in runs if _local(run.tag) == "t"))


def _unescaped(text: str) -> str:
    return ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text
