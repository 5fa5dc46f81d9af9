"""What holds for any catalog and any wording. `bench.catalogs_quality` measures the same on real ones."""

import random

import pytest

import runtime
from runtime import LabelIndex

COMMANDS = [
    "Show line numbers", "Delete the current line", "Enable spell checker", "Toggle word wrap", "Go to line",
    "Settings", "Terminal", "Notifications", "Print", "Delete account", "Invoices", "Members", "Close window",
]  # fmt: skip
FOODS = [
    "Eggnog", "Bagels, egg", "Egg, whole, raw", "Strawberries, raw", "Beverages, Energy drink", "Beer, light",
    "Chicken breast", "Soup, chicken broth, less/reduced sodium, ready to serve", "Tomato", "Leaves of kale",
    "Pear", "Peanut butter", "Peas, green",
]  # fmt: skip


@pytest.fixture(scope="module")
def model():
    return runtime.load("labels")


@pytest.fixture(scope="module", params=["labels", "labels-32k", None])
def any_model(request):
    return request.param and runtime.load(request.param)


def first(labels, query, model):
    return next((hit.label for hit in LabelIndex(labels, model).search(query)), None)


@pytest.mark.parametrize("cutoff", [None, 0, 0.2])
def test_a_shorter_list_is_the_start_of_a_longer_one(any_model, cutoff):
    chance, words = random.Random(0), " ".join(COMMANDS + FOODS).replace(",", "").split()
    labels = [" ".join(chance.sample(words, chance.randint(1, 4))) for _ in range(600)]
    items = [
        {"label": label, "aliases": labels[i + 1 : i + 1 + i % 2], "weight": 1 + i % 7 // 6}
        for i, label in enumerate(labels)
    ]
    index = LabelIndex(items, any_model)
    for query in (
        "egg",
        "eggs",
        "pea",
        "te",
        "aubergine",
        "fruit",
        "hide lines",
        "chiken",
        "line num",
        "raw egg",
        "wrap word",
    ):
        longest = index.search(query, 700, cutoff=cutoff)
        assert [hit.score for hit in longest] == sorted((hit.score for hit in longest), reverse=True)
        for limit in 1, 3, 10, 11, 50, 200:
            assert index.search(query, limit, cutoff=cutoff) == longest[:limit], query


@pytest.mark.parametrize("verb", ["hide", "turn off", "disable"])
@pytest.mark.parametrize("label", ["Show line numbers", "Enable spell checker", "Toggle word wrap"])
def test_switching_off_finds_the_switch_if_the_menu_has_no_reverse(model, verb, label):
    thing = label.partition(" ")[2]
    assert first(COMMANDS, f"{verb} {thing}", model) == label
    assert (
        first([*COMMANDS[3:], f"Enable {thing}", f"Disable {thing}"], f"turn off {thing}", model)
        == f"Disable {thing}"
    )


@pytest.mark.parametrize(
    "request_",
    [
        "{} please",
        "please go to {}",
        "Where is the {}?",
        "can you show me {}, thanks",
        "open {}",
        "i need to see {}",
    ],
)
@pytest.mark.parametrize(
    ("query", "label"), [("terminal", "Terminal"), ("alerts", "Notifications"), ("setings", "Settings")]
)
def test_a_request_around_a_query_changes_nothing(model, request_, query, label):
    assert first(COMMANDS, request_.format(query), model) == label


@pytest.mark.parametrize("query", ["go to line", "please go to line", "go to lien"])
def test_an_opening_that_a_label_has_is_part_of_the_query(any_model, query):
    assert first(["Line", *COMMANDS], query, any_model) == "Go to line"


@pytest.mark.parametrize(
    "query",
    ["{} off", "{} off please", "turn the {} off", "can we have {} switched off for this call", "undo {}"],
)
@pytest.mark.parametrize("verb", ["mute", "lock", "pin"])
def test_a_negated_verb_finds_its_undoing_at_any_length(model, verb, query):
    assert first([verb, f"un{verb}", "Volume"], query.format(verb), model) == f"un{verb}"


@pytest.mark.parametrize("thing", ["", " channel"])
@pytest.mark.parametrize(("verb", "gerund"), [("mute", "muting"), ("lock", "locking"), ("pin", "pinning")])
def test_a_verb_with_ing_is_negated_as_the_plain_one_is(model, verb, gerund, thing):
    labels = [verb + thing, f"un{verb}{thing}", "Volume"]
    for opening in "stop", "turn off", "no", "quit":
        assert first(labels, f"{opening} {gerund}{thing}", model) == labels[1]
    for opening in "start", "turn on", "keep":
        assert first(labels, f"{opening} {gerund}{thing}", model) == labels[0]


@pytest.mark.parametrize("thing", ["sidebar", "line numbers", "hidden files"])
@pytest.mark.parametrize(
    ("opening", "verb"),
    [("stop showing", "Hide"), ("don't show", "Hide"), ("stop hiding", "Show"), ("do not hide", "Show")],
)
def test_refusing_one_side_of_a_pair_finds_the_other(model, opening, verb, thing):
    assert (
        first([f"Show {thing}", f"Hide {thing}", "Volume"], f"{opening} {thing}", model) == f"{verb} {thing}"
    )


@pytest.mark.parametrize(
    "query", ["republic of {}", "go to republic of {}", "flights from here to the republic of {}"]
)
@pytest.mark.parametrize(
    ("name", "rival"), [("slovakia", "Republic of Slovenia"), ("iraq", "Republic of Iran")]
)
def test_a_name_in_the_query_beats_a_label_that_looks_more_like_it(model, query, name, rival):
    assert first([rival, name, "Austria"], query.format(name), model) == name


@pytest.mark.parametrize(
    ("query", "label"),
    [("preferenc", "Settings"), ("colleagu", "Members"), ("터미", "Terminal"), ("터민", "Terminal")],
)
def test_an_unfinished_word_keeps_its_meaning(model, query, label):
    assert first(COMMANDS, query, model) == label


@pytest.mark.parametrize(
    ("query", "order"),
    [
        ("egg", ["Egg, whole, raw", "Bagels, egg", "Eggnog"]),
        ("eggs", ["Egg, whole, raw", "Bagels, egg"]),
        ("strawberry", ["Strawberries, raw"]),
        ("beer", ["Beer, light"]),
        ("tomatoes", ["Tomato"]),
        ("leaf", ["Leaves of kale"]),
        ("pea", ["Peas, green", "Pear", "Peanut butter"]),
        ("chiken brest", ["Chicken breast"]),
        ("penut buter", ["Peanut butter"]),
    ],
)
def test_whole_words_in_either_number_come_first_and_each_may_have_a_typo(any_model, query, order):
    assert [hit.label for hit in LabelIndex(FOODS, any_model).search(query, len(order))] == order


@pytest.mark.parametrize(
    "query", ["delete project", "delete invoice", "remove file", "erase all photos", "delete job"]
)
def test_a_shared_verb_alone_suggests_no_destructive_command(any_model, query):
    assert "Delete account" not in [hit.label for hit in LabelIndex(COMMANDS[5:], any_model).search(query)]


@pytest.mark.parametrize("query", ["delete", "delete my account", "remove account", "erase"])
def test_a_destructive_command_is_found_when_it_is_meant(model, query):
    assert first(COMMANDS[5:], query, model) == "Delete account"


@pytest.mark.parametrize(
    ("query", "label", "rivals"),
    [
        ("==", "Loose equality (==)", "Strict (===)|Assign (=)"),
        ("<=>", "Spaceship <=>", "Less or equal <="),
        (":D", "grinning :D", "dog|D major"),
        ("--force", "push --force", "force"),
        ("-5", "Offset -5", "Offset 5"),
        ("moskva", "Москва", "Минск"),
        ("athina", "Αθήνα", "Άρτα"),
        ("спотифи", "Spotify", "Skype"),
        ("sushi", "すし", "そば"),
        ("kamera", "カメラ", "カレンダー"),
        ("ψαμερα", "Camera", "Clock"),
        ("1000 ml", "Milk 1,000 ml", "Milk 100 ml"),
        ("1,5 l", "Water 1.5 l", "Water 15 l|Water 5 l"),
        ("3/4 pipe", "Pipe ¾", "Pipe 34|Pipe 4/3"),
        ("12/05/2024", "Notes 12-05-2024", "Notes 12-06-2024"),
        ("twenty-first street", "21st Street", "20th Street|1st Street"),
        ("oceans 11", "Oceans Eleven", "Oceans Twelve"),
        ("+44 20 7946 0958", "Office 020 7946 0958", "Depot 020 7946 0959"),
        ("C:\\work\\app\\src\\main.c", "src/main.c", "app/main.h|work/app.c"),
        ("main.cpp:10:4", "src/main.cpp", "src/cart.cpp"),
        ("0a1b2c3d4e5f60718293", "0a1b2c3d Fix", "0a1b2c9 Add"),
    ],
)
def test_other_ways_to_write_a_label_find_it(any_model, query, label, rivals):
    assert first([*rivals.split("|"), label], query, any_model) == label


@pytest.mark.parametrize(("query", "label"), [("2.5 kg", "25 kg"), ("1/2", "12"), ("fourth", "40")])
def test_another_number_is_no_direct_match(any_model, query, label):
    assert all(hit.score < 0.9 for hit in LabelIndex([label], any_model).search(query))


@pytest.mark.parametrize(
    ("query", "label", "rival"),
    [
        ("human resources department", "Human Res Dept", "Resources"),
        ("mount hope road", "Mt Hope Rd", "Mount Joy Road"),
    ],
)
def test_words_in_full_find_the_label_that_shortens_them(model, query, label, rival):
    assert first([rival, label], query, model) == label


@pytest.mark.parametrize(
    ("keys", "label"), [("vmfhvlf", "Profile"), ("yfcnhjqrb", "Settings"), ("фдукеы", "Notifications")]
)
def test_a_query_under_another_layout_is_also_read_for_its_meaning(model, keys, label):
    assert first([*COMMANDS, "Profile"], keys, model) == label
