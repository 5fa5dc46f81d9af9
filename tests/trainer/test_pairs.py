"""Tables of pairs, under the headings that people give them."""

import pytest

from runtime import InputError
from trainer.data.beir import BeirFolder
from trainer.data.reading import read_dataset, read_pairs
from trainer.job.plan import Plan
from trainer.menu.command import is_menu


@pytest.mark.parametrize(
    "header", ["label,relevant", "document,label", "Document,Score", "label,is_relevant", "label,relevance"]
)
def test_a_negative_pair_is_never_read_as_an_answer(tmp_path, header):
    (tmp_path / "pairs.csv").write_text(f"query,{header}\nquit,Exit,1\nquit,Open,0\n")
    [query] = read_pairs(tmp_path / "pairs.csv")[1]
    assert (query.relevant, query.irrelevant) == (("Exit",), ("Open",))
    assert is_menu(tmp_path / "pairs.csv") == header.startswith("label")


def test_a_label_beside_a_document_must_be_a_verdict(tmp_path):
    (tmp_path / "pairs.csv").write_text("query,document,label\nquit,def leave(),Exit\n")
    with pytest.raises(InputError, match="line 2"):
        read_pairs(tmp_path / "pairs.csv")


@pytest.mark.parametrize("heading", ["score", "Relevance", "label"])
def test_a_folder_s_verdicts_are_read_as_windows_saves_them(beir, heading):
    folder = beir(1)
    qrels = f"\ufeffQuery ID\tDoc ID\t{heading}\r\n0\td0\t1\r\n\r\n0\td1\t0\r\n"
    (folder / "qrels" / "dev.tsv").write_bytes(qrels.encode())
    [query] = BeirFolder(folder).queries("dev")
    assert (query.relevant, query.irrelevant) == (("d0",), ("d1",))


def test_documents_under_an_unknown_field_are_not_taken_for_empty(beir):
    folder = beir(1)
    (folder / "corpus.jsonl").write_text('{"_id": "d0", "contents": "func A()"}\n')
    with pytest.raises(InputError, match="line 1: found neither"):
        BeirFolder(folder)


def test_spellings_of_one_label_are_not_rivals(tmp_path):
    rows = "me,Profile\nmyself,PROFILE\ncoffee,Café\nlatte,Cafe\u0301\n"
    (tmp_path / "pairs.csv").write_text(f"query,label\n{rows}", encoding="utf-8")
    (tmp_path / "more.txt").write_text("profile\nExit\nEXIT\n")
    dataset = read_dataset(tmp_path / "pairs.csv", Plan(), fixed_menu=True, labels=tmp_path / "more.txt")
    assert list(dataset.documents) == ["Profile", "Café", "Exit"]
    assert {query.relevant for query in dataset.train + dataset.dev} == {("Profile",), ("Café",)}
