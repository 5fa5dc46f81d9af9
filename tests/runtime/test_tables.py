"""Tables as people save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime import InputError
from runtime.tables import read_rows

PAIRS = {"query": (), "label": ("document",)}
CLEAN = [("café, open", "Open"), ("quit", "Exit")]


def read(folder, name, content, columns=PAIRS):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [tuple(map(row.text, columns)) for row in read_rows(folder / name, columns)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'query,label\n"café, open",Open\nquit,Exit'),
        ("A.CSV", '\ufeffQuery, LABEL \r\n"café, open", Open\r\n,\r\n\r\nquit,Exit,,\r\n'),
        ("a.csv", "sep=;\nquery;label\ncafé, open;Open\nquit;Exit\n"),
        ("a.csv", 'My "best" queries,,\n\nnotes,document,query\nx,Open,"café, open"\n,Exit,quit\n'),
        ("a.tsv", "query\tlabel\rcafé, open\tOpen\rquery\tlabel\rquit\tExit\r"),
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
        ("a.csv", "query,label\né,a".encode("cp1252"), "not UTF-8"),
        ("a.csv", "query,label".encode("utf-16"), "UTF-8"),
        ("a.jsonl", '{"query": "a"}', "line 1.*expected 'label'"),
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
    assert read(tmp_path_factory.mktemp("table"), "a.csv", text.getvalue()) == rows


def test_a_spreadsheet_s_text_export_is_a_table(tmp_path):
    content = "Id\tName\r\n1\tOpen\r\n2\tExit\r\n"
    assert read(tmp_path, "a.txt", content, {"label": ("name",)}) == [("Open",), ("Exit",)]
