"""Raw label encoders, and models trained on a menu: `python -m bench.label_models_quality DATA --split dev`.

On dev, a menu's model is judged before it learns the validation examples, as its own report does.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

import runtime
from bench.common import print_table, quality_arguments
from bench.labels_quality import Ours, answers, top_1
from trainer.data.beir import BeirFolder
from trainer.data.reading import read_dataset
from trainer.job.run import run_job
from trainer.menu import judging
from trainer.menu.examples import Menu
from trainer.menu.plan import MenuPlan
from trainer.menu.task import MenuTask


def train(folder):
    """The model of `riido-train encoder FOLDER --budget 32768`, its validation figures and CPU seconds."""
    start, plan = time.process_time(), MenuPlan()
    data = read_dataset(folder, plan, fixed_menu=True)
    task = MenuTask(plan, data, runtime.load("labels-32k"), runtime.load("labels"))
    with tempfile.TemporaryDirectory() as scratch:
        outcome = run_job(task, Path(scratch, "menu.riido"), None)
        model = runtime.load(outcome.path, unverified=True)
    return model, outcome.report["results"]["validation"]["model"], time.process_time() - start


def raw_figures(model, folder, split):
    menu = Menu.of(folder.documents)
    scores = judging.judge(model, menu, examples := menu.examples(folder.queries(split)))
    short = [len(menu.labels[example.answers[0]].split()) <= 2 for example in examples if example.answers]
    return scores.figures() | {"short": float(np.mean(scores.rows[judging.MEANING], where=short))}


def print_raw_table(sets, split):
    names = ["menu-typos", "real-typos", "settings", "clinc150", "banking77"]
    rows = []
    for name in ("labels", "labels-32k"):
        figures = [raw_figures(runtime.load(name), BeirFolder(sets / folder), split) for folder in names]
        rows.append([name, figures[0]["short"], *(found[judging.MEANING] for found in figures)])
    print_table(["raw top-1", "menu-typos, short", *names], rows)


def print_own_table(sets, split):
    columns = [judging.MEANING, "short", judging.AT_CUTOFF, judging.NO_MATCH, "LabelIndex top-1"]
    rows = []
    for name in ("clinc150", "banking77", "menu-typos"):
        model, figures, seconds = train(sets / name)
        if split == "test":
            folder = BeirFolder(sets / name)
            found = answers(
                lambda items, model=model: Ours(items, model, 0), folder.documents, folder.queries(split)
            )
            figures = raw_figures(model, folder, split) | {columns[-1]: top_1(found)}
        rows.append([name, *(figures.get(column, "-") for column in columns), model.nbytes, round(seconds)])
    print_table(["own model", *columns, "learned bytes", "CPU seconds"], rows)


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
    if arguments.split == "test":
        print_demo(sets)


if __name__ == "__main__":
    main()
