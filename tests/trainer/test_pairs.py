"""Tables of pairs, under the headings that people give them."""

import pytest

from runtime import InputError
from trainer.data.reading import read_pairs


@pytest.mark.parametrize(
    "header", ["label,relevant", "document,label", "Document,Score", "label,is_relevant", "label,relevance"]
)
def test_a_negative_pair_is_never_read_as_an_answer(tmp_path, header):
    (tmp_path / "pairs.csv").write_text(f"query,{header}\nquit,Exit,1\nquit,Open,0\n")
    [query] = read_pairs(tmp_path / "pairs.csv")[1]
    assert (query.relevant, query.irrelevant) == (("Exit",), ("Open",))


def test_a_label_beside_a_document_must_be_a_verdict(tmp_path):
    (tmp_path / "pairs.csv").write_text("query,document,label\nquit,def leave(),Exit\n")
    with pytest.raises(InputError, match="line 2"):
        read_pairs(tmp_path / "pairs.csv")
