"""Whether training makes a menu's search better: `python -m bench.training_quality DATA`.

Half of each catalog's keywords are the log that `riido-train encoder` learns from, with its defaults. The
other half judge the file that a user then has: the signed one, or the bundled one if nothing was signed.
"""

import random
import tempfile
import time
from pathlib import Path

import numpy as np

import runtime
from bench.common import print_table, quality_arguments
from trainer.data.beir import BeirFolder
from trainer.data.dataset import Dataset
from trainer.data.splits import divide
from trainer.job.executors import LocalExecutor
from trainer.job.run import run_job
from trainer.menu.adapting_task import AdaptingTask
from trainer.menu.examples import Menu
from trainer.menu.plan import MenuPlan


def trained(documents, log):
    """The model, whether it passed, and the job's CPU seconds."""
    start, plan, bundled = time.process_time(), MenuPlan(), runtime.load("labels")
    task = AdaptingTask(plan, Dataset("log", documents, *divide(log, plan, fixed_menu=True)), bundled)
    with tempfile.TemporaryDirectory() as scratch, LocalExecutor(1) as executor:
        outcome = run_job(task, Path(scratch, "menu.riido"), None, executor=executor)
        model = runtime.load(outcome.path, unverified=True) if outcome.passed else bundled
    return model, outcome.passed, time.process_time() - start


def top_1(index, examples):
    firsts = [index.search(example.text, 1) for example in examples]
    pairs = zip(firsts, examples, strict=True)
    return float(np.mean([bool(hits) and int(hits[0].id) in example.answers for hits, example in pairs]))


def with_aliases(menu, examples):
    items = [
        {"id": str(number), "label": label, "context": context, "aliases": []}
        for number, (label, context) in enumerate(zip(menu.labels, menu.contexts, strict=True))
    ]
    for example in examples:
        for answer in example.answers:
            items[answer]["aliases"].append(example.text)
    return runtime.LabelIndex(items)


def shuffled(log, rng):
    answers = rng.sample([query.relevant for query in log], len(log))
    return [query._replace(relevant=relevant) for query, relevant in zip(log, answers, strict=True)]


def measure(folder, seed):
    """Each half is the log in turn."""
    menu, rng = Menu.of(folder.documents), random.Random(seed)
    queries = [query for query in folder.queries("test") if query.relevant]
    rng.shuffle(queries)
    for log, rest in (queries[::2], queries[1::2]), (queries[1::2], queries[::2]):
        model, passed, seconds = trained(folder.documents, log)
        taught, new, index = menu.examples(log), menu.examples(rest), menu.index(model)
        others = menu.index(runtime.load("labels")), with_aliases(menu, taught)
        yield [*(top_1(each, new) for each in (*others, index)), top_1(index, taught), passed, seconds]


def main():
    parser = quality_arguments(__doc__)
    parser.add_argument("--seeds", type=int, default=2, help="how many ways to halve each catalog")
    arguments = parser.parse_args()
    rows = []
    for path in sorted((arguments.data / "catalogs").glob("*/qrels")):
        folder = BeirFolder(path.parent)
        runs = [run for seed in range(arguments.seeds) for run in measure(folder, seed)]
        log = [query for query in folder.queries("test") if query.relevant][::2]
        is_signed = trained(folder.documents, shuffled(log, random.Random(0)))[1]
        rows.append([path.parent.name, *np.mean(runs, axis=0).tolist(), float(is_signed)])
    rows.append(["mean", *np.mean([row[1:] for row in rows], axis=0).tolist()])
    columns = [
        "bundled",
        "aliases",
        "trained",
        "taught searches",
        "signed",
        "CPU seconds",
        "signed if shuffled",
    ]
    print_table(["top-1 of the other half", *columns], rows)


if __name__ == "__main__":
    main()
