from hypothesis import given
from hypothesis import strategies as st

from runtime import InputError
from trainer.data.dataset import JudgedQuery
from trainer.data.reading import read_dataset
from trainer.data.splits import divide
from trainer.job.plan import Plan

PAIRS = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 25)), min_size=1, max_size=40)


def answers(queries):
    return {answer for query in queries for answer in query.relevant}


@given(PAIRS, st.booleans())
def test_no_query_leaks_and_documents_follow_the_kind_of_catalog(pairs, fixed_menu):
    if fixed_menu:
        pairs = dict(pairs).items()
    queries = [JudgedQuery(f"q{query}", (f"d{document}",)) for query, document in pairs]
    try:
        train, dev = divide(queries, Plan(), fixed_menu=fixed_menu)
    except InputError as refusal:
        assert "add more" in str(refusal)
        return
    assert dev and sorted(train + dev) == sorted(queries)
    assert not {query.text for query in train} & {query.text for query in dev}
    if fixed_menu and len(answers(queries)) < len(queries):
        assert answers(train) == answers(queries)
    else:  # also a menu with one example for each label
        assert not answers(train) & answers(dev)


def test_no_match_queries_are_marked_and_listed_labels_join_the_catalog(tmp_path):
    (tmp_path / "a.csv").write_text("query,label\nopen,Open\nquit,Exit\nweather,(Nothing)\nexit,\n")
    (tmp_path / "labels.txt").write_text("Open\nHelp\n")
    dataset = read_dataset(tmp_path / "a.csv", Plan(), labels=tmp_path / "labels.txt")
    assert list(dataset.documents) == ["Open", "Exit", "Help"]
    assert [query.text for query in dataset.train + dataset.dev if query.is_no_match] == ["weather"]
