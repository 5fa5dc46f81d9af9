import os
import signal
import subprocess
import sys

import pytest
import zstandard

import runtime
from runtime.tables import TableOptions
from trainer.cli import main
from trainer.ngram.log_reading import read_log

COMMON = "reset password\n" * 9 + "rename file\n" * 5
SECRET = "my card is 4111 zq"


@pytest.fixture
def read(tmp_path):
    def read_content(content, suffix=".csv", min_count=5, needs_users=False, columns=()):
        (tmp_path / f"log{suffix}").write_text(content, encoding="utf-8")
        return read_log(
            [tmp_path / f"log{suffix}"], min_count, TableOptions(None, columns), needs_users=needs_users
        )

    return read_content


def test_a_rare_query_leaves_no_trace(train_ngram):
    planted, clean = (train_ngram(log, log=True, users=False) for log in (COMMON + f"{SECRET}\n" * 4, COMMON))
    assert planted.digest == clean.digest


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
    model = train_ngram(table, suffix=".csv", log=True, users=False, budget=8000)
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
        ("query,count\na,1.000\n", ".csv", "may be 1 or 1000"),
        ("query,count\na,-9\n", ".csv", "whole number"),
        ("query,count,users\na,9,1042\n", ".csv", "ids or numbers"),
        ("secret\talice\n" * 9, ".log", "several columns"),
        ("level=info query=secret user=alice\n" * 9, ".log", "several columns"),
        ('INFO {"query": "secret", "user": "alice"}\n' * 9, ".log", "several columns"),
        ("검색어,이메일\n" + "secret,alice\n" * 9, ".txt", "several columns"),
        ('{"q": "secret", "user": "alice"}\n' * 9, ".log", "--column"),
        ('{"query": "secret", "user": {"id": 1}}\n' * 9, ".jsonl", "--column user=user.id"),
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


def test_of_several_identifying_columns_the_smallest_count_holds(read):
    rows = "".join(f"a b,u{n}@x.org,s{n}\n{SECRET},me@x.org,t{n}\nkiosk,u{n}@x.org,s\n" for n in range(5))
    assert read(f"query,email,session_id\n{rows}", needs_users=True) == {"a b": 5}


@pytest.mark.parametrize(
    "heading", ["email_address", "remote_addr", "session id", "client_id", "user_pseudo_id", "회원", "notes"]
)
def test_a_log_that_does_not_say_who_searched_stops(read, heading):
    log = f"query,{heading}\n" + "".join(f"a b,u{n}\n{SECRET},u0\n" for n in range(5))
    with pytest.raises(runtime.InputError, match=r"--column user=HEADING.*--no-users"):
        read(log, needs_users=True)
    assert read(log, needs_users=True, columns=[("user", heading)]) == {"a b": 5}
    assert SECRET in read(log, min_count=1, needs_users=True)


def test_an_empty_user_column_says_nothing_and_a_missing_one_is_refused(read):
    with pytest.raises(runtime.InputError, match="--no-users"):
        read("query,user\n" + "a,\n" * 5, needs_users=True)
    with pytest.raises(runtime.InputError, match="user=mail names none"):
        read("query,user\n" + "a,b\n" * 5, columns=[("user", "mail")])


def test_placeholders_and_second_spellings_are_no_people(read):
    known = "".join(f"a b,{n},{n}\n" for n in range(5))
    nobody = "".join(f"{SECRET},{who},{who}\n" for who in ("17", "17.0", "NULL", "-", "N/A", "anonymous"))
    pooled = "".join(f"pooled,{n},u{n}\n" for n in range(3)) * 2
    assert read(f"query,user_id,User ID\n{known}{nobody}{pooled}") == {"a b": 5}


def test_a_nested_field_can_be_named(read):
    row = '{{"query": "{}", "properties": {{"distinct_id": {}}}}}\n'.format
    log = "".join(row("a b", n) + row(SECRET, 0) for n in range(5))
    assert read(log, ".log", needs_users=True, columns=[("user", "properties.distinct_id")]) == {"a b": 5}


@pytest.mark.parametrize("heading", ["hits", "impressions", "results"])
def test_a_number_of_results_is_no_count(read, heading):
    assert read(f"time,query,{heading}\n1,{SECRET},37\n" + "2,a b,1\n" * 5) == {"a b": 5}


TABLE = "search term,email\n" + "".join(f"a b,u{n}@x.org\n{SECRET},me@x.org\n" for n in range(5))
LINES = "".join(f'{{"query": "a b", "user": {n}}}\n{{"query": "{SECRET}", "user": 0}}\n' for n in range(5))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", TABLE.encode()),
        ("a.txt", TABLE.replace(",", "\t").encode("utf-16")),
        ("a.csv", TABLE.encode("utf-16")),
        ("a.csv.zst", zstandard.compress(TABLE.encode())),
        ("export", f"Report\n{TABLE.replace(',', '; ')}".encode()),
        ("a.log", LINES.encode()),
        ("a.log.zst", zstandard.compress(LINES.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_log_is_known_whatever_its_name_and_form(tmp_path, capsys, name, content):
    (tmp_path / name).write_bytes(content)
    assert main(["ngram", str(tmp_path / name), "-o", str(tmp_path / "a.riido")]) == 1
    assert "add --log" in capsys.readouterr().err
    assert read_log([tmp_path / name], 5) == {"a b": 5}


def test_a_table_is_text_on_request(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE * 20)
    main(["keygen"])
    assert main(["ngram", str(tmp_path / "a.csv"), "--no-log", "-o", str(tmp_path / "a.riido")]) == 0


def test_a_killed_job_leaves_no_text_behind(tmp_path, prose):
    (tmp_path / "a.txt").write_bytes(prose(5000))
    (tmp_path / "tmp").mkdir()
    program = (
        "import os; from trainer.cli import main; from trainer.ngram import counting; main(['keygen']); "
        "counting._merge = lambda runs: os.kill(os.getpid(), 9); main(['ngram', 'a.txt', '-o', 'a.riido'])"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment)
    assert result.returncode == -signal.SIGKILL and not list((tmp_path / "tmp").iterdir())
