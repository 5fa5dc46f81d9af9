"""Arguments that are easily mistaken, for both indexes."""

import numpy as np
import pytest

from runtime import HintIndex, InputError, LabelIndex

DOCUMENTS = {"a": "def read_config(path): ...", "b": "def read_mail(to): ..."}


@pytest.fixture(params=["hints", "labels"])
def index(request):
    if request.param == "hints":
        return HintIndex(DOCUMENTS)
    return LabelIndex([{"id": key, "label": text} for key, text in DOCUMENTS.items()], model=None)


@pytest.mark.parametrize("denial", [False, 0, 0.0, None, "", "false", np.False_, np.nan, np.zeros(2)])
def test_a_table_of_permissions_does_not_allow_what_it_denies(index, denial):
    with pytest.raises(InputError, match="maps an id to"):
        index.search("read", allow={"a": True, "b": denial})
    assert [hit.id for hit in index.search("read", allow={"a": "any value"})] == ["a"]


@pytest.mark.parametrize("stray", [1, None, b"a", ("a",), ["a"]])
def test_an_id_that_is_no_string_is_refused_rather_than_hidden(index, stray):
    with pytest.raises(InputError, match="allow holds"):
        index.search("read", allow=["a", stray])
    with pytest.raises(InputError, match="allow holds"):
        index.search_many(["read"], allow=["a", stray])


def test_a_missing_list_of_queries_is_refused(index):
    with pytest.raises(InputError, match="list of queries"):
        index.search_many(None)


@pytest.mark.parametrize("model", ["code", None])
def test_a_subclass_of_str_is_a_query(model):
    index, query = HintIndex(DOCUMENTS, model), np.str_("mail")
    assert index.rank(query) == ["b", "a"]
    assert index.explain(query, "b") == index.explain("mail", "b")


@pytest.mark.parametrize("arguments", [(["ab", "cd"],), ({"a": "x"}, "y"), (7, "text")])
def test_documents_of_another_shape_are_refused(arguments):
    with pytest.raises(InputError):
        HintIndex(model=None).add(*arguments)
