import math
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import runtime
from runtime import InputError
from trainer.encoder.bags import Bags
from trainer.job.run import run_job
from trainer.recipes import code_commits
from trainer.recipes.code_commits.mining import Fix, Function
from trainer.recipes.code_sources import SourcedPair
from trainer.recipes.code_tuning import SCHEDULE, CodeTuningTask, TuningPlan, bm25

MIT = "Permission is hereby granted, free of charge, to any person"
REFUND = "def refund(total):\n    return total * {}"
SHIP = "def ship(order):\n    return order.weight"


def shop(factor):
    return {"shop.py": f"{REFUND.format(factor)}\n\n\n{SHIP}\n"}


def gathered(root, output):
    with ThreadPoolExecutor(1) as executor:
        code_commits.gather({root.name: "HEAD"}, root.parent, output, executor)
    return code_commits.read_fixes(output)[root.name]


def test_a_fix_has_its_functions_as_they_were_before_it(commit, tmp_path):
    commit("Start on the shop", {**shop(1), "LICENSE": MIT, "vendor/copy.py": REFUND.format(1)})
    beside = {"NEWS.md": "Refunds were too small.", "test_shop.py": "assert refund(1) == 2"}
    commit("Fix the amount of refunds\n\nIt was halved.", shop(2) | beside)
    commit("Fix a typo in the refund", shop(3))
    commit("Fix the amount in a copied library", {"vendor/copy.py": REFUND.format(2)})
    root = commit("Fix the order of imports", {"shop.py": f"import os\n\n\n{shop(3)['shop.py']}"})
    fixes = {fix.subject: fix for fix in gathered(root, tmp_path / "out")}
    assert not any("typo" in subject or "copied" in subject for subject in fixes)
    assert fixes["Fix the amount of refunds"][2:] == (
        "It was halved.",
        [Function("shop.py", REFUND.format(1))],
        [Function("shop.py", SHIP)],
        *beside.values(),
    )


def test_only_commits_under_a_permissive_licence_are_mined(commit, tmp_path):
    commit("Start on the shop", {**shop(1), "COPYING": "GNU General Public License"})
    root = commit("Fix the refunds at first", shop(2))
    with pytest.raises(InputError, match="not a permissive licence"):
        gathered(root, tmp_path / "out")
    commit("Change the terms", {"COPYING": MIT})
    commit("Fix the refunds once more", shop(3))
    assert [fix.subject for fix in gathered(root, tmp_path / "out")] == ["Fix the refunds once more"]


def test_a_missing_clone_is_named(tmp_path):
    with pytest.raises(InputError, match="no clone of shop"):
        gathered(tmp_path / "shop", tmp_path / "out")


def test_bm25_of_a_batch_equals_the_formula():
    generator = random.Random(0)
    texts = [generator.choices(["ab", "cd", "ef", "gh", "ij"], k=generator.randint(1, 9)) for _ in range(12)]
    queries, documents = texts[:4], texts[4:]
    mean = sum(map(len, documents)) / len(documents)

    def score(word, count, document):
        frequency, held = sum(word in other for other in documents), document.count(word)
        rarity = math.log(1 + (len(documents) - frequency + 0.5) / (frequency + 0.5))
        return rarity * (1 + math.log(count)) * held / (held + 1.2 * (0.25 + 0.75 * len(document) / mean))

    expected = [
        [sum(score(*item, one) for item in Counter(query).items()) for one in documents] for query in queries
    ]
    bags = Bags.of(map(" ".join, texts))
    np.testing.assert_allclose(bm25(bags.select(range(4)), bags.select(range(4, 12))), expected, rtol=1e-5)


def test_tuning_learns_from_commits_and_keeps_what_the_first_stage_knew(tmp_path):
    first = runtime.load("code").encoder
    nouns = ["file", "socket", "image", "table", "thread", "window", "date", "matrix"]
    pairs = [
        SourcedPair("a", "function", f"{number}.py:1", "python", f"Open the {noun}", "", f"open_{noun}()", "")
        for number, noun in enumerate(nouns * 40)
    ]
    edited, other = Function("a.py", "def pour(kettle): pass"), Function("a.py", "def bark(dog): pass")
    fixes = {"a": [Fix(str(number), "Puppy is silent", "", [edited], [other]) for number in range(200)]}
    plan = TuningPlan(schedule=SCHEDULE.model_copy(update={"passes": 4}), roundings=("after",))
    with ThreadPoolExecutor(1) as executor:
        task = CodeTuningTask(plan, pairs, fixes, first)
        tuned = runtime.load(
            run_job(task, tmp_path / "a.riido", None, executor=executor).path, unverified=True
        )

    def margin(encoder):
        right, wrong = encoder.encode([edited.text, other.text])
        return encoder.encode(["Puppy is silent"], query=True)[0] @ (right - wrong)

    assert margin(first) < 0 < margin(tuned)
    kept = [pair.code for pair in pairs[: len(nouns)]]
    assert (first.encode(kept) * tuned.encode(kept)).sum(axis=1).min() > 0.9
