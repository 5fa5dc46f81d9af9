"""Raw label encoders, and models trained on a menu: `python -m bench.label_models_quality DATA --split dev`.

On dev, a menu's model is judged before it learns the validation examples, as its own report does.
"""

import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

import runtime
from bench.common import print_table, quality_arguments
from trainer.data.beir import BeirFolder
from trainer.data.reading import read_dataset
from trainer.job.run import run_job
from trainer.menu import judging
from trainer.menu.adapting_task import AdaptingTask
from trainer.menu.compact_task import CompactTask
from trainer.menu.examples import Menu, plain
from trainer.menu.plan import MenuPlan

RAW_SETS = ("menu-typos", "real-typos", "settings", "clinc150", "banking77")
SIZES = {"adapted": None, "32 KiB": 32_768}
MENUS = Path(__file__).parents[1] / "tests" / "cases" / "menus"


def train(path, budget, labels=None):
    """The model of `riido-train encoder PATH` at a budget, its validation figures and CPU seconds."""
    start, plan = time.process_time(), MenuPlan(budget=budget)
    data = read_dataset(path, plan, fixed_menu=True, labels=labels)
    small, general = runtime.load("labels-32k"), runtime.load("labels")
    task = CompactTask(plan, data, small, general) if budget else AdaptingTask(plan, data, general)
    with tempfile.TemporaryDirectory() as scratch:
        outcome = run_job(task, Path(scratch, "menu.riido"), None)
        model = runtime.load(outcome.path, unverified=True)
    return model, outcome.report["results"]["validation"]["model"], time.process_time() - start


def raw_top_1(model, folder, split):
    """By cosine alone: for all labels, and for those of at most two words."""
    menu = Menu.of(folder.documents)
    examples = [example for example in menu.examples(folder.queries(split)) if example.answers]
    right = judging.right_by_cosine(model, menu, examples)
    short = [len(plain(menu.labels[example.answers[0]]).split()) <= 2 for example in examples]
    return float(right.mean()), float(np.mean(right, where=short))


def print_raw_table(sets, split):
    folders = {name: BeirFolder(sets / name) for name in RAW_SETS}
    rows = []
    for name in ("labels", "labels-32k"):
        figures = [raw_top_1(runtime.load(name), folder, split) for folder in folders.values()]
        rows.append([name, figures[0][1], *(top_1 for top_1, _ in figures)])
    print_table(["raw top-1", "menu-typos, short", *folders], rows)


def print_own_table(sets, split):
    columns = [judging.MEANING, judging.AT_CUTOFF, judging.NO_MATCH, "raw top-1"]
    rows = []
    for name, (size, budget) in product(("clinc150", "banking77", "menu-typos"), SIZES.items()):
        model, figures, seconds = train(sets / name, budget)
        if split == "test":
            folder = BeirFolder(sets / name)
            menu = Menu.of(folder.documents)
            figures = judging.judge(model, menu, menu.examples(folder.queries(split))).figures()
            figures["raw top-1"] = raw_top_1(model, folder, split)[0]
        cells = [figures.get(column, "-") for column in columns]
        rows.append([f"{name}, {size}", *cells, model.nbytes, round(seconds)])
    print_table(["own model", *columns, "learned bytes", "CPU seconds"], rows)


def print_small_menus():
    """80 searches for ten labels, among 150 others."""
    rows = []
    for language, (size, budget) in product(("en", "ko"), SIZES.items()):
        searches, labels = MENUS / f"searches-{language}.csv", MENUS / f"labels-{language}.txt"
        model, figures, seconds = train(searches, budget, labels)
        data = read_dataset(searches, MenuPlan(), fixed_menu=True, labels=labels)
        menu = Menu.of(data.documents)
        own = judging.judge(model, menu, menu.examples(data.train + data.dev)).figures()[judging.AT_CUTOFF]
        name = f"{language}, {size}"
        rows.append([name, own, figures[judging.MEANING], figures[judging.AT_CUTOFF], round(seconds)])
    print_table(["small menu", "own searches", "held out, cutoff=0", "held out", "CPU seconds"], rows)


def print_demo(sets):
    demo = BeirFolder(sets / "menu-demo")
    labels = [document.title for document in demo.documents.values()]
    queries = [query.text for query in demo.queries("test")]
    rows = []
    for name in ("labels", "labels-32k"):
        model, index = runtime.load(name), runtime.LabelIndex(labels, name)
        nearest = (model.encode(queries) @ model.encode(labels).T).argmax(axis=1)
        rows.append([f"{name}, raw", *(labels[number] for number in nearest)])
        rows.append(
            [f"{name}, LabelIndex", *(hits[0].label if hits else "-" for hits in index.search_many(queries))]
        )
    print_table(["menu-demo", *queries], rows)


def main():
    arguments = quality_arguments(__doc__).parse_args()
    sets = arguments.data / "labels"
    print_raw_table(sets, arguments.split)
    print_own_table(sets, arguments.split)
    print_small_menus()
    if arguments.split == "test":
        print_demo(sets)


if __name__ == "__main__":
    main()
