"""A table's rows, and which of its headings hold the wanted columns."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from formats.errors import InputError, brief
from runtime.tables.numbers import Numeral, decimal_marks, readings

# A column's role, and the other headings that users give it.
Columns = Mapping[str, Sequence[str]]
Places = dict[str, list[int]]

MAX_COUNT = 10**15


class Every(tuple[str, ...]):
    """The headings of a role that may take several columns. Its cell is a dict from heading to value."""


class TableOptions(NamedTuple):
    """What `--encoding NAME` and each `--column ROLE=HEADING` said."""

    encoding: str | None = None
    columns: Sequence[tuple[str, str]] = ()


AS_SAVED = TableOptions()


class UserTable:
    """The rows of one file, which tell each other how their numbers are written.

    :param source: what stands before a row's number in a message.
    :param has_semicolons: they divide the cells in countries that write decimal commas.
    """

    def __init__(self, source: str, *, has_semicolons: bool = False) -> None:
        self.source = source
        self.has_semicolons = has_semicolons
        self.rows: list[Row] = []
        self._decimal_marks: dict[tuple[str, bool], set[str]] = {}

    def add(self, cells: dict[str, Any], line: int) -> None:
        self.rows.append(Row(cells, self, line))

    def decimal_marks(self, role: str, whole: bool) -> set[str]:
        if (role, whole) not in self._decimal_marks:
            texts = {cell.strip() for row in self.rows if type(cell := row.cells.get(role)) is str}
            self._decimal_marks[role, whole] = decimal_marks(texts, whole)
        return self._decimal_marks[role, whole]


class Row:
    """The wanted cells of one row, by role. Only JSON gives values other than strings."""

    __slots__ = ("cells", "line", "table")

    def __init__(self, cells: dict[str, Any], table: UserTable, line: int) -> None:
        self.cells = cells
        self.table = table
        self.line = line

    def text(self, role: str, *, strip: bool = True) -> str:
        """A cell as text, empty where it is missing."""
        value = self.cells.get(role)
        if isinstance(value, list | dict):
            raise self.refusal(f"{role} is {brief(value)}; expected text")
        text = "" if value is None else str(value)
        return text.strip() if strip else text

    def number(self, role: str, *, whole: bool = False) -> float:
        """A cell as a number. The rest of its column tells whether 1,250 is above or below 2."""
        cell, text = self.cells.get(role), self.text(role)
        if isinstance(cell, Numeral):
            return cell.value
        if text.isdecimal() and len(text) < 30:
            return float(text)
        values = readings(text, whole)
        if not values:
            raise self.refusal(f"{role} is {brief(text)}; expected a number")
        if len(set(values.values())) == 1 or not isinstance(cell, str):
            return next(iter(values.values()))
        marks = self.table.decimal_marks(role, whole)
        if not marks and "," in text and (whole or not self.table.has_semicolons):
            marks = {"."}
        if len(marks) != 1:
            small, large = sorted(values.values())
            raise self.refusal(
                f"{role} is {text}, which may be {small:g} or {large:.0f}; write {text}0 or {large:.0f}"
            )
        return values[next(iter(marks))]

    def count(self, role: str) -> int:
        number = self.number(role, whole=True)
        if not (number.is_integer() and 0 <= number <= MAX_COUNT):
            raise self.refusal(f"{role} is {brief(self.text(role))}; expected a whole number, such as 1200")
        return int(number)

    def refusal(self, problem: str) -> InputError:
        return InputError(f"{self.table.source} {self.line}: {problem}")


class Headings:
    """Finds roles among a table's headings. One that `--column` names is read as if it were its role."""

    def __init__(self, required: Columns, optional: Columns, named: Sequence[tuple[str, str]]) -> None:
        roles = {**required, **optional}
        self.required = list(required)
        self.only = self.required[0] if len(required) == 1 else None
        self._accepted = {
            role: [heading_key(name) for name in (role, *others)] for role, others in roles.items()
        }
        self._several = {role for role, others in roles.items() if isinstance(others, Every)}
        known = {name for names in self._accepted.values() for name in names}
        self.named = {heading: role for role, heading in named if heading_key(role) in known}
        self._renamed = {heading_key(role): "" for role in self.named.values() if role not in self._several}
        self._renamed |= {heading_key(heading): heading_key(role) for heading, role in self.named.items()}
        self.wanted = f"naming {' and '.join(required)} (or say which does, with --column ROLE=HEADING)"

    def places(self, headings: Sequence[str]) -> Places:
        """Where each role is. A role takes the first of its names that no earlier one took."""
        names = self._names(headings)
        places = {}
        for role, accepted in self._accepted.items():
            taken = [name for name in accepted if name in names][: None if role in self._several else 1]
            if taken:
                places[role] = [place for place, name in enumerate(names) if name in taken]
                names = ["" if name in taken else name for name in names]
        return places

    def complete(self, places: Places) -> bool:
        return all(role in places for role in self.required)

    def is_certain(self, headings: Sequence[str]) -> bool:
        """Whether the one required role is there under its own name, and not just one such as "Name"."""
        return heading_key(self.required[0]) in self._names(headings)

    def require_named(self, headings: Sequence[str], where: str) -> None:
        for heading, role in self.named.items():
            if heading_key(heading) not in map(heading_key, headings):
                found = brief(", ".join(dict.fromkeys(headings)))
                raise InputError(f"{where}: --column {role}={heading} names none of the headings {found}")

    def require_distinct(self, places: Places, headings: Sequence[str], where: str) -> None:
        for role, found in places.items():
            names = [headings[place] for place in found]
            if len(names) > (len(set(names)) if role in self._several else 1):
                raise InputError(
                    f"{where}: the two columns {brief(names[:2])} would both be {role}; keep one"
                )

    def nested_fields(self, record: dict[str, Any]) -> dict[str, Any]:
        """The values that `--column` names by a path, such as `properties.distinct_id`."""
        found = {}
        for heading in self.named:
            value: Any = record
            for key in heading.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None:
                found[heading] = value
        return found

    def cells(self, places: Places, headings: Sequence[str], values: list[Any]) -> dict[str, Any]:
        cells = {role: values[found[0]] for role, found in places.items() if found[0] < len(values)}
        for role in self._several.intersection(places):
            cells[role] = {headings[place]: values[place] for place in places[role] if place < len(values)}
        return cells

    def _names(self, headings: Sequence[str]) -> list[str]:
        return [self._renamed.get(name, name) for name in map(heading_key, headings)]


def heading_key(heading: str) -> str:
    return re.sub(r"[\s._\ufeff-]", "", unicodedata.normalize("NFKC", heading)).casefold()
