"""Workbooks read as their sheets show them."""

import io
import tracemalloc
from datetime import datetime, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime import InputError
from runtime.tables import AS_SAVED, parse_rows
from runtime.tables.number_formats import NumberFormat

PAIRS = {"query": (), "label": ()}


def sheet_of(*rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def rows_of(sheet, roles=PAIRS):
    sheet.parent.save(file := io.BytesIO())
    return parse_rows(file.getvalue(), "a.xlsx", roles, {}, AS_SAVED)


def read(sheet, roles=PAIRS):
    return [tuple(map(row.text, roles)) for row in rows_of(sheet, roles)]


def test_the_one_visible_sheet_with_the_header_is_read():
    sheet = sheet_of([], [None, "Title"], [], [None, "Query", "Label"], [None, "café", True], [0, 404, 1.5])
    sheet.parent.create_sheet("Notes").append(["Notes"])
    copy = sheet.parent.copy_worksheet(sheet)
    with pytest.raises(InputError, match="Sheet Copy"):
        read(sheet)
    copy.sheet_state = "hidden"
    assert read(sheet) == [("café", "TRUE"), ("404", "1.5")]


def test_one_column_may_be_a_bare_list():
    assert read(sheet_of([None, "Open"], [], [None, "Exit"]), {"label": ()}) == [("Open",), ("Exit",)]


def test_a_far_cell_costs_nothing():
    sheet = sheet_of(["query", "label"], ["me", "Profile"])
    sheet["XFD1048576"] = "note"
    sheet.parent.save(file := io.BytesIO())
    tracemalloc.start()
    rows = parse_rows(file.getvalue(), "a.xlsx", PAIRS, {}, AS_SAVED)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(rows) == 1 and peak < 5_000_000


def test_a_merged_cell_belongs_to_each_row_beside_it():
    sheet = sheet_of(
        ["Searches"], ["label", "query"], [], ["Profile", "me"], [None, "avatar"], [], [None, "?"]
    )
    for cells in "A1:B1", "A2:A3", "B2:B3", "A4:A6":
        sheet.merge_cells(cells)
    assert read(sheet) == [("me", "Profile"), ("avatar", "Profile"), ("?", "")]
    sheet.append(["Billing"])
    sheet.merge_cells("A8:B8")
    with pytest.raises(InputError, match="row 8: 'Billing' is merged across columns"):
        read(sheet)


@pytest.mark.parametrize(
    ("cell", "message"), [("#N/A", "B3 shows the error #N/A"), ('="a"&"b"', "formula in B3 has no stored")]
)
def test_a_cell_without_a_value_is_refused_where_it_is_needed(cell, message):
    sheet = sheet_of(["query", "label", "notes"], ["me", "Profile", cell])
    assert read(sheet) == [("me", "Profile")]
    sheet.append([None, cell])
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        read(sheet)


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (501, "00000", "00501"),
        (0.5, "0%", "50%"),
        (0.12345, "0.00%", "12.35%"),
        (1.1, "0.00", "1.10"),
        (0.5, "#.0#", ".5"),
        (12.5, ".00", "12.50"),
        (0.1 + 0.2, "General", "0.3"),
        (7, "@", "7"),
        (-1234567.5, "#,##0", "-1,234,568"),
        (-5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($5.00)"),
        (0, '0;-0;"none"', "none"),
        (9.9, "#,##0.00\\ [$€-407]", "9.90 €"),
        (2_500_000, '0.0,," M"', "2.5 M"),
        (42, '"SKU-"0000', "SKU-0042"),
        (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
        (2125551234, "[<=9999999]###-####;(###) ###-####", "(212) 555-1234"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.75, "# ?/?", "1 3/4"),
        (datetime(2024, 3, 1), "mm-dd-yy", "2024-03-01"),
        (datetime(2024, 3, 1), "mmm-yy", "Mar-24"),
        (datetime(2024, 3, 1, 15, 5), 'yyyy"년" m"월" d"일" h:mm AM/PM', "2024년 3월 1일 3:05 PM"),
        (timedelta(hours=30, seconds=5), "[h]:mm:ss", "30:00:05"),
    ],
)
def test_a_number_reads_as_its_format_shows_it(value, code, shown):
    sheet = sheet_of(["label"], [value])
    sheet["A2"].number_format = code
    [row] = rows_of(sheet, {"label": ()})
    assert row.text("label") == shown
    if isinstance(value, int | float):
        assert row.number("label") == pytest.approx(value)


@given(
    st.text('0#?.,%;/ "\\[]<=>$Ee+-ymdhs@1', max_size=12), st.floats(allow_nan=False, allow_infinity=False)
)
def test_any_format_shows_any_number(code, value):
    shown = NumberFormat(code).show(value)
    assert shown and shown.value == value
