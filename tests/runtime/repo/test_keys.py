import json

import pytest

from runtime import Repository
from runtime.repo.keys import MAX_KEYS
from runtime.repo.passages import split


def paths_in(path, text):
    return [f"{each.container}.{each.name}".lstrip(".") for each in split(path, text.encode()).declarations]


def service(name):
    return f"  # The {name}.\n  {name}:\n" + "".join(f"    option{number}: 1\n" for number in range(8))


def test_a_long_key_is_cut_around_its_keys_with_their_comments():
    source = f"services:\n{service('web')}\n{service('db')}".encode()
    texts = [source[start:end].decode().strip() for start, end, _ in split("a.yml", source).passages]
    assert texts == ["services:", service("web").strip(), service("db").strip()]


def test_an_outline_gives_each_key_its_container_and_lines(tree):
    outline = Repository(tree({"compose.yml": f"services:\n{service('web')}\n{service('db')}"})).outline
    assert [tuple(one) for one in outline("compose.yml") if one.container == "services"] == [
        ("web", "key", "services", 3, 11),
        ("db", "key", "services", 14, 22),
    ]


@pytest.mark.parametrize(
    ("data", "paths"),
    [
        ({"title": 1, "words": {f"w{number}": 1 for number in range(MAX_KEYS)}}, ["title", "words"]),
        ({"rows": [{"name": f"n{number}"} for number in range(200)]}, ["rows"]),
        ([{"name": "record"}], []),
        ({"blob": "word " * 60_000}, []),
    ],
    ids=["many keys", "long list", "records", "large file"],
)
def test_a_table_of_data_declares_little(data, paths):
    assert paths_in("a.json", json.dumps(data, indent=1)) == paths


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.yml", "first:\n  bad: [\n  good: 1\nlast: 1\n"),
        ("a.toml", "first = 1\nbad\n[last]\n"),
        ("a.json", '{\n "first": 1\n "bad": 2,\n "last": 3\n}'),
        ("a.tf", "first {}\nbad ((\nlast {\n}\n"),
        ("a.proto", "message first {\n  int32 bad = 1;\n\nmessage last {}\n"),
        ("a.graphql", "type first {\n  bad: Int\n\ntype last {\n  id: ID\n}\n"),
    ],
)
def test_an_error_costs_no_later_key(path, text):
    assert {"first", "last"} <= set(paths_in(path, text))


def test_a_table_keeps_its_keys_after_a_bad_first_line():
    assert paths_in("a.toml", "[one]\na = 1\n[two]\nb ? 2\nc = 3\n") == ["one", "one.a", "two", "two.c"]


@pytest.mark.parametrize("number", [1e22, -1.5e300, float("nan"), float("-inf")])
def test_any_number_that_python_writes_is_json(number):
    cut = split("a.json", json.dumps({"first": number, "last": [number]}).encode())
    assert ([each.name for each in cut.declarations], cut.failure) == (["first", "last"], "")
