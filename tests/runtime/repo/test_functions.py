"""A search ranks functions, and files of every kind."""

import math

import pytest

import runtime
from formats import container
from runtime import Repository
from runtime.loading import from_bytes
from runtime.repo.features import FUNCTION_FEATURES

STORY = (
    "We moved the shop to the new release last week, and since then our accountant has been unhappy with the "
    "monthly figures. It happens on every machine that we tried, and it did not happen "
    "before. I expected the totals to be the same as on the paper invoices that our suppliers send us. "
)
LEDGER = """class Ledger:
    def post(self, entry):
        if entry.amount:
            self.rows.append(round_amount(entry.amount))

    def close(self):
        self.is_closed = True


def round_amount(amount):
    if amount < 0:
        return -round_amount(-amount)
    return int(amount * 100) / 100


def render_header(title):
    return title.upper()
"""
SHOP = {"shop/ledger.py": LEDGER} | {
    f"shop/{name}.py": f"def {name}_amount(order):\n    return order.{name}\n"
    for name in ("tax", "tip", "fee", "gift")
}


def test_a_report_gets_several_functions_of_the_file_that_it_points_to(tree, model):
    report = f"Ledger.post stores a wrong amount\n\n{STORY * 3}\n`Ledger.post(entry)` calls `round_amount()`."
    matches = Repository(tree(SHOP), model).search(report, 3)
    assert {(match.container, match.name) for match in matches} >= {("Ledger", "post"), ("", "round_amount")}
    assert not any(match.exact for match in matches)


@pytest.mark.parametrize("place", [0, 150, 290])
def test_a_long_function_is_one_result_that_shows_its_best_part(tree, model, place):
    steps = [f"    step_{number}(order)" for number in range(300)]
    steps[place] = "    refund_shipping_voucher(order)"
    root = tree(SHOP | {"shop/checkout.py": "\n".join(["def checkout(order):", *steps])})
    matches = Repository(root, model).search("where an order gets a refund of its voucher", 200)
    [match] = [one for one in matches if one.name == "checkout"]
    assert "refund_shipping_voucher" in match.text and match.end_line - match.start_line < 100


def checkout(tree, length, changes):
    steps = [changes.get(number, f"    step_{number}(order)") for number in range(length)]
    return tree(SHOP | {"shop/checkout.py": "\n".join(["def checkout(order):", *steps])})


VOUCHER_REPORT = f"An order's shipping voucher is refunded twice\n\n{STORY * 4}"
VOUCHER_STEPS = {60: "    refund_shipping_voucher(order)", 170: "    refund_shipping_voucher(order.parent)"}


def test_a_report_is_shown_every_likely_part_of_a_long_function(tree, model):
    matches = Repository(checkout(tree, 600, VOUCHER_STEPS), model).search(VOUCHER_REPORT, 200)
    [match] = [one for one in matches if one.name == "checkout"]
    assert match.text.count("refund_shipping_voucher") == 2
    assert match.end_line - match.start_line == match.text.count("\n") < 200


def test_a_budget_too_small_for_those_parts_still_gets_one(tree, run):
    output = run("riido", "code", VOUCHER_REPORT, checkout(tree, 600, VOUCHER_STEPS), "--tokens", "500")
    assert "(order)\n    refund_shipping_voucher(order" in output.stdout


@pytest.mark.parametrize("query", ['"keep_voucher"', "keep_voucher"])
def test_a_line_where_windows_overlap_is_found_once(tree, model, query):
    root = checkout(tree, 200, dict.fromkeys([33, 150], "    keep_voucher(order)"))
    assert [
        match.text.count("keep_voucher") for match in Repository(root, model).search(query) if match.exact
    ] == [1, 1]


def test_a_frame_in_a_report_counts_by_its_function_when_its_line_has_moved(tree, model):
    trace = 'Traceback (most recent call last):\n  File "/srv/shop/ledger.py", line 900, in close\nOSError'
    matches = Repository(tree(SHOP), model).search(f"It crashes at the end of a month\n\n{STORY}\n{trace}", 2)
    assert "close" in [match.name for match in matches]


OPERATIONS = {
    "contrib/nginx.conf": "server {\n    listen 443;\n    client_max_body_size 25m;\n}\n",
    "requirements.txt": "Django==5.0.1\nrequests==2.31.0\n",
    "CHANGELOG.md": "# Changes\n\n## 2.0\n\nReleased in May. A lock file is read.\n",
    "shop/uploads.py": "from django import forms\n\n\ndef check_upload(file):\n    return file.size < 10\n",
    "shop/locks.py": "def unlock(lock):\n    lock.release()\n",
}


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("nginx max upload size", "contrib/nginx.conf"),
        ("largest request body that nginx accepts", "contrib/nginx.conf"),
        ("which version of Django is pinned", "requirements.txt"),
        ("pinned version of requests", "requirements.txt"),
        ("where is the lock released", "shop/locks.py"),
        ("when do we release a lock", "shop/locks.py"),
    ],
)
def test_a_file_of_any_kind_can_lead(tree, model, query, path):
    assert path in [match.path for match in Repository(tree(SHOP | OPERATIONS), model).search(query, 2)]


def test_the_features_of_functions_are_as_a_plain_count_gives_them(tree, model):
    found, ranking = Repository(tree(SHOP), model).measure("Ledger.post and round_amount")
    [file] = [file for file in ranking.leading if found.path(file) == "shop/ledger.py"]
    rows, width = ranking.function_rows[file], len(FUNCTION_FEATURES)
    for number, slot in enumerate(ranking.leading[file].slots):
        source, passage = found.locate(slot)
        symbol, text = source.symbol_of(passage), source.text(passage)
        lines = symbol.end_line - symbol.start_line + 1 if symbol.kind == "function" else text.count("\n") + 1
        expected = {
            "file": ranking.file_scores[file],
            "file_passages": math.log(5),
            "is_function": symbol.kind == "function",
            "lines": math.log(lines) / 4,
            "share_of_longest": (symbol.kind == "function") * lines / 4,
            "owner_in_text": "Ledger" in (symbol.container, symbol.name),
            "name_in_subject": symbol.name in ("Ledger", "post", "round_amount"),
            "name_with_owner": symbol.name == "post",
            "holds_subject_identifier": ("round_amount" in text) / math.sqrt(2),
        }
        row = dict(zip(FUNCTION_FEATURES, rows[number * width :], strict=False))
        assert {name: row[name] for name in expected} == pytest.approx(
            {name: float(value) for name, value in expected.items()}, abs=1e-5
        )


def test_a_coefficient_for_an_unknown_feature_is_refused(tree, model):
    body = model.to_map() | {"functions": {"long.colour": 1.0}}
    later = from_bytes(container.pack("ranker", model.feature_version, body, level=-5))
    with pytest.raises(runtime.FormatError, match="'colour' in 'functions'"):
        Repository(tree(SHOP), later)
