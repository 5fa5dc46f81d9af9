import json

import pytest

MEMBERS = {"id": "team", "label": "Members", "aliases": ["Staff", "People"], "context": "Invite and remove"}
FILES = {
    "menu.csv": "\ufeffOur menu\r\n\r\nID;Title;Keywords;Description\r\n;Profile\r\n"
    "team;Members;Staff, People;Invite and remove\r\n",
    "menu.json": json.dumps(["Profile", MEMBERS]),
    "menu.jsonl": '{"label": "Profile"}\n' + json.dumps(MEMBERS),
}


@pytest.fixture
def search(run, tmp_path):
    def run_search(name, content, *arguments):
        (tmp_path / name).write_bytes(content.encode())
        return run("riido", "search", name, "--model", "none", *arguments, cwd=tmp_path)

    return run_search


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_hit(search, name):
    (hit,) = json.loads(search(name, FILES[name], "people", "--json").stdout)
    assert (hit["id"], hit["label"], hit["match"], hit["spans"]) == ("team", "Members", "alias", [])


def test_matched_letters_are_highlighted_and_control_characters_shown(search):
    result = search("menu.txt", "Plan\nŒuvre \x1b[2J\n", "oeuv", "--color", "always")
    assert result.stdout.endswith("prefix   \x1b[1;4mŒuv\x1b[0mre \\x1b[2J\n")


def test_rows_that_share_a_label_are_both_found(search):
    result = search("menu.csv", "label,context\nOpen,a file\nOpen,a folder\nOpen,a file\n", "open")
    assert [line.split(maxsplit=2)[2] for line in result.stdout.splitlines()] == ["Open", "Open  [Open (2)]"]


def test_no_match_is_not_an_error(search):
    result = search("menu.txt", "Plan\n", "zxx")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "No label matches.\n")


@pytest.mark.parametrize(
    ("rows", "problem"), [("a,One\na,Two", "line 3: the id 'a'"), ("a,", "label is blank")]
)
def test_a_bad_row_is_named(search, rows, problem):
    result = search("menu.csv", "id,label\n" + rows, "one")
    assert result.returncode == 1 and problem in result.stderr


def test_a_table_may_have_its_own_code_page_and_headings(run, tmp_path):
    (tmp_path / "menu.csv").write_bytes("번호,메뉴\n7,설정\n8,알림\n".encode("cp949"))
    options = "--encoding", "cp949", "--column", "label=메뉴", "--column", "id=번호"
    assert run("riido", "search", "menu.csv", "알림", *options, cwd=tmp_path).stdout.endswith("알림  [8]\n")


CITIES = {
    "cities.csv": 'id,label,Popularity,Country,roles\non,London,"420,000",CA,staff\n'
    "uk,London,8900000,GB,admin; staff\n",
    "cities.json": json.dumps(
        [
            {"id": "on", "label": "London", "weight": 420_000, "fields": {"country": "CA", "roles": "staff"}},
            {
                "id": "uk",
                "label": "London",
                "weight": 8.9e6,
                "fields": {"country": "GB", "roles": ["admin", "staff"]},
            },
        ]
    ),
}


@pytest.mark.parametrize("name", CITIES)
@pytest.mark.parametrize(
    ("arguments", "order"),
    [
        ("lon --where country=CA --where country=GB --where roles=staff", ["uk", "on"]),
        ("lon --where country=CA", ["on"]),
        ("--boost on=50", ["on", "uk"]),
    ],
)
def test_weights_fields_and_boosts(search, name, arguments, order):
    assert [
        hit["id"] for hit in json.loads(search(name, CITIES[name], *arguments.split(), "--json").stdout)
    ] == order


def test_a_field_that_no_item_has_is_named(search):
    assert (
        "the field 'contry'"
        in search("cities.csv", CITIES["cities.csv"], "lon", "--where", "contry=CA").stderr
    )


@pytest.mark.parametrize("query", ["razor", "자르기"])
def test_every_column_of_aliases_counts(run, tmp_path, query):
    (tmp_path / "menu.csv").write_text("label,Korean,Keywords\nSplit,자르기,razor\nCopy,,\n", "utf-8")
    result = run("riido", "search", "menu.csv", query, "--column", "aliases=Korean", cwd=tmp_path)
    assert f"Split  (as {query})" in result.stdout


def test_synonyms_and_an_offset(search):
    options = "--synonyms", "aubergine, eggplant", "--offset", "1", "--json"
    hits = json.loads(search("foods.txt", "Eggplant\nEggplant stew\n", "auberg", *options).stdout)
    assert [hit["label"] for hit in hits] == ["Eggplant stew"]
