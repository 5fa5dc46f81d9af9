import pytest

import runtime
from trainer.cli import main
from trainer.ngram.log_reading import read_log

COMMON = "reset password\n" * 9 + "rename file\n" * 5
SECRET = "my card is 4111 zq"


@pytest.fixture
def read(tmp_path):
    def read_content(content, suffix=".csv", min_count=5):
        (tmp_path / f"log{suffix}").write_text(content, encoding="utf-8")
        return read_log([tmp_path / f"log{suffix}"], min_count)

    return read_content


def test_a_rare_query_leaves_no_trace(train_ngram):
    assert train_ngram(COMMON + f"{SECRET}\n" * 4, log=True).digest == train_ngram(COMMON, log=True).digest


def test_one_user_s_frequent_query_leaves_no_trace(train_ngram):
    table = "query,user\n" + "".join(f"reset password,u{user}\n" for user in range(5))
    planted = train_ngram(table + f"{SECRET},u1\n" * 50, suffix=".csv", log=True)
    assert planted.digest == train_ngram(table, suffix=".csv", log=True).digest


def test_public_data_keeps_everything(train_ngram):
    assert train_ngram(COMMON + SECRET, log=True, min_count=1).complete("my")[0].text == SECRET


def test_a_log_meets_its_budget_with_its_most_counted_queries(train_ngram):
    table = "query,count\n" + "".join(
        f"item {number * 7919},{5 + 10**6 // (2000 - number) ** 2}\n" for number in range(2000)
    )
    model = train_ngram(table, suffix=".csv", log=True, budget=8000)
    assert model.size <= 8000 and model.complete("it")[0].text == f"item {1999 * 7919}"


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        ("\ufeff" + "a b\r\n\r\n" * 1199 + " A  b \r\nrare", ".txt"),
        ('Report\n\nSearch Term;Count\na b;"1,100"\nA B;100.0\nrare;4\n', ".csv"),
        ("query\tcount\tusers\na b\t1200\t5\nrare\t90\t3\nrare\t90\t3\n", ".tsv"),
        ("query,count,users\n" + "".join(f"a b,240,u{n}\nrare,9,me\n" for n in range(5)), ".csv"),
        ("query,count,User ID\n" + "".join(f"a b,240,{n}\nrare,9,\n" for n in range(5)), ".csv"),
        ('{"query": "a b", "count": 1200}\n{"query": "bell\\u0007", "count": 9}\n', ".jsonl"),
        ("query,count\na b,1.2E+03\nrare,1\nTotal,1201\n", ".csv"),
    ],
    ids=["lines", "export", "user counts", "user names", "user ids", "json", "total"],
)
def test_logs_as_they_are_saved(read, content, suffix):
    assert read(content, suffix) == {"a b": 1200}


@pytest.mark.parametrize(
    ("content", "suffix", "problem"),
    [
        ("query,count\n", ".csv", "no queries"),
        ("query,count\na,\n", ".csv", "count is ''"),
        ("query,count,users\na,9,2\na,9,n/a\n", ".csv", "users is 'n/a'"),
        ("rare\n", ".txt", "--min-count 1"),
        ("query,count\na,many\n", ".csv", "line 2: count is 'many'"),
        ("query,count\na,1.000\n", ".csv", "whole number"),
        ("query,count\na,-9\n", ".csv", "whole number"),
        ("query,count,users\na,9,1042\n", ".csv", "ids or numbers"),
        ("secret\talice\n" * 9, ".log", "several columns"),
        ("user,query\n" + "alice,secret\n" * 9, ".txt", "several columns"),
    ],
)
def test_unclear_logs_are_refused(read, content, suffix, problem):
    with pytest.raises(runtime.InputError, match=problem):
        read(content, suffix)


@pytest.mark.parametrize(
    "heading", ["user_pseudo_id", "user.id", "Employee", "enduser.id", "userUUID", "who"]
)
def test_one_person_is_known_under_many_headings(read, heading):
    rows = "".join(f"a b,u{number}\n{SECRET},u0\n" for number in range(5))
    assert read(f"query,{heading}\n{rows}") == {"a b": 5}


def test_a_row_without_its_user_field_counts_as_nobody(read):
    rows = "".join(f'{{"query": "a b", "user": {number}}}\n{{"query": "{SECRET}"}}\n' for number in range(5))
    assert read(rows, ".jsonl") == {"a b": 5}
    assert read("query,user\n" + "".join(f"a b,{number}\n{SECRET}\n" for number in range(5))) == {"a b": 5}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "Report\nUser;Search term\nme;x\n"), ("a.jsonl", '{"query": "x"}\n'), ("a.tsv", "query\nx\n")],
)
def test_a_log_is_not_counted_as_plain_text(tmp_path, capsys, name, content):
    (tmp_path / name).write_text(content)
    assert main(["ngram", str(tmp_path / name), "-o", str(tmp_path / "a.riido")]) == 1
    assert "add --log" in capsys.readouterr().err
