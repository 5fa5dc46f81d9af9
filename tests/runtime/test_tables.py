"""Tables as people save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime import InputError
from runtime.tables import TableOptions, read_rows

PAIRS = {"query": (), "label": ("document",)}
CLEAN = [("café, open", "Open"), ("quit", "Exit")]


def read(folder, name, content, roles=PAIRS, **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [
        tuple(map(row.text, roles))
        for row in read_rows(folder / name, roles, options=TableOptions(**options))
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'query,label\n"café, open",Open\nquit,Exit'),
        ("A.CSV", '\ufeffQuery, LABEL \r\n"café, open", Open\r\n,\r\n\r\nquit,Exit,,\r\n'),
        ("a.csv", "sep=;\nquery;label\ncafé, open;Open\nquit;Exit\n"),
        ("a.csv", 'My "best" queries,,\n\nnotes,document,query\nx,Open,"café, open"\n,Exit,quit\n'),
        ("a.tsv", "query\tlabel\rcafé, open\tOpen\rquery\tlabel\rquit\tExit\r"),
        ("a.txt", "query\tlabel\r\ncafé, open\tOpen\r\nquit\tExit".encode("utf-16")),
        ("a.csv", 'query,label,"notes\nby me"\n"café, open",Open\nquit,Exit'),
        ("a.csv", 'query,label\n"café, open",Open\n\ufeff"Query","Label"\nquit,Exit'),
        ("a.txt", "query|label\ncafé, open|Open\nquit|Exit"),
        (
            "a.jsonl",
            '\ufeff{"Query": "café, open", "label": "Open"}\r\n\n{"document": "Exit", "query": "quit"}',
        ),
        ("a.json", '[{"query": "café, open", "label": "Open"}, {"query": "quit", "label": "Exit"}]'),
    ],
)
def test_every_saved_form_reads_alike(tmp_path, name, content):
    assert read(tmp_path, name, content) == CLEAN


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Open\r\n\r\nName\n"),
        ("a.json", '["Open", "Name"]'),
        ("a.csv", "Open\nName"),
        ("a.csv", "sep=,\n# exported\nlabel\nOpen\nName"),
        ("a.csv", "Menu\n\nLabel\nOpen\nName"),
    ],
)
def test_one_column_may_be_a_bare_list(tmp_path, name, content):
    assert read(tmp_path, name, content, {"label": ("name",)}) == [("Open",), ("Name",)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "question,answer\na,b", "no header row naming query and label"),
        ("a.csv", "", "no header row"),
        ("a.csv", "query,label\na, b,c", "line 2: found 3 cells under 2 headings"),
        ("a.csv", 'query,label\n"a,b\nc,d', "line 2"),
        ("a.csv", "query,label,Label\na,b,c", "two columns"),
        ("a.csv", "query,label\né,a".encode("cp1252"), "--encoding"),
        ("a.tsv", 'query\tlabel\n"big\tZoom\nquit\tExit\ndisk 5"\tDisk\n', "line 2: a quote mark joins"),
        ("a.csv", 'query,label\nbig,"Zoom\nquit,Exit\ndisk,Disk 5"\n', "line 2: a quote mark joins"),
        ("a.xlsx", "query,label", "as a workbook"),
        ("a.jsonl", '{"query": "a"}', "line 1.*naming query and label"),
        ("a.jsonl", "\n{", "line 2 is not valid JSON"),
        ("a.json", '[{"query": "a", "label": []}]', "item 1: label is"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


CELL = st.text(',;\t|"\n aé\u2028', max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELL, CELL), max_size=4), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("query", "label"), *rows])
    try:
        assert read(tmp_path_factory.mktemp("table"), "a.csv", text.getvalue()) == rows
    except InputError as refusal:  # a cell that looks like several rows
        assert "joins this row" in str(refusal)
        assert any("\n" in cell and separator in cell for row in rows for cell in row)


def test_a_spreadsheet_s_text_export_is_a_table(tmp_path):
    content = "Id\tName\r\n1\tOpen\r\n2\tExit\r\n"
    assert read(tmp_path, "a.txt", content, {"label": ("name",)}) == [("Open",), ("Exit",)]


def labels(folder, name, content, **options):
    (folder / name).write_text(content, encoding="utf-8")
    rows = read_rows(folder / name, {"label": ("name",)}, {"context": ("text",)}, TableOptions(**options))
    return [row.text("label") for row in rows]


@pytest.mark.parametrize("above", ["", "Name\n", "My menu,\n\n", "Made by,me\n\n"])
@pytest.mark.parametrize("trap", ["Name", "Label"])
def test_a_row_that_looks_like_a_header_is_a_row(tmp_path, above, trap):
    table = f"{above}label,type\nProfile,page\nMembers,page\n{trap},text\n"
    assert labels(tmp_path, "a.csv", table) == ["Profile", "Members", trap]


@pytest.mark.parametrize(
    "content",
    ["item,type\nProfile,page\nName,text\nAge,int", "Open\nLabel\nExit", "Open\nSave\n\nLabel\nExit"],
)
def test_rows_above_a_doubtful_header_are_not_dropped(tmp_path, content):
    with pytest.raises(InputError, match="may be the header, but so may line 1"):
        labels(tmp_path, "a.csv", content)


@pytest.mark.parametrize("separator", ",\t")
def test_a_cell_may_hold_a_line_break(tmp_path, separator):
    table = 'id,label,text\n1,"Open\nfile","func A() {\n\treturn\n}"\n2,"Save\nas",x'.replace(",", separator)
    assert labels(tmp_path, "a.csv", table) == ["Open\nfile", "Save\nas"]


def test_a_line_of_a_list_may_hold_commas(tmp_path):
    assert labels(tmp_path, "a.txt", "Name, address\nOpen, close") == ["Name, address", "Open, close"]
    assert labels(tmp_path, "a.txt", "Open\nName, text\nExit") == ["Open", "Name, text", "Exit"]


def test_a_code_page_and_headings_can_be_named(tmp_path):
    content = "query,검색어,메뉴\nx,비번,비밀번호\n".encode("cp949")
    columns = [("query", "검색어"), ("label", "메뉴")]
    assert read(tmp_path, "a.csv", content, encoding="cp949", columns=columns) == [("비번", "비밀번호")]
    with pytest.raises(InputError, match="--column ROLE=HEADING"):
        read(tmp_path, "a.csv", content, encoding="cp949")
    with pytest.raises(InputError, match="--encoding is 'korea'"):
        read(tmp_path, "a.csv", content, encoding="korea")


def numbers(folder, cells, separator="\t"):
    table = "".join(f"{separator.join(row)}\n" for row in [("label", "weight"), *(("x", c) for c in cells)])
    (folder / "a.csv").write_text(table, encoding="utf-8")
    return [row.number("weight") for row in read_rows(folder / "a.csv", {"label": (), "weight": ()})]


@pytest.mark.parametrize(
    "column",
    [
        {"8,900,000": 8.9e6, "1,250": 1250, "1.250": 1.25},
        {"8.900.000": 8.9e6, "1,250": 1.25, "1.250": 1250},
        {"1,250": 1.25, "0,750": 0.75},
        {"1,250": 1.25, "1 200,5": 1200.5},
        {"-1,250": -1.25, "1234,567": 1234.567},
        {"1.250": 1.25, "8.9E+06": 8.9e6},
        {"1,250": 1250, "7": 7, "1'000": 1000},
        {"2,5": 2.5, "2.5": 2.5},
    ],
)
def test_a_column_shows_its_decimal_mark(tmp_path, column):
    assert numbers(tmp_path, column) == list(column.values())


@pytest.mark.parametrize(
    ("cells", "separator"), [(["1.250", "7"], ","), (["1,250", "7"], ";"), (["1,250", "2,5", "2.5"], "\t")]
)
def test_a_number_that_its_column_leaves_open_is_refused(tmp_path, cells, separator):
    with pytest.raises(InputError, match=r"line 2: weight is 1.250, which may be 1\.25 or 1250"):
        numbers(tmp_path, cells, separator)


@pytest.mark.parametrize("mark", ",.")
def test_a_count_has_no_decimals(tmp_path, mark):
    (tmp_path / "a.csv").write_text(f"query;count\na;45{mark}000\nb;1{mark}250\n")
    rows = read_rows(tmp_path / "a.csv", {"query": (), "count": ()})
    assert [row.count("count") for row in rows] == [45_000, 1250]
