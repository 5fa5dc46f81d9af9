"""`riido-train evaluate`: a model of any kind beside its controls, on data that it need not have seen."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from formats.errors import InputError
from formats.gate import CALLABLE, IDENTIFIER_HINTS
from runtime import models
from runtime.cli.commands import add_table_flags, add_trust_flags, load_model, table_options
from runtime.cli.exits import printable
from runtime.loading import load, resolve
from trainer.data.dataset import Dataset, questions_digest
from trainer.data.reading import DATA_HELP, read_unsplit
from trainer.job import report
from trainer.job.checkpoints import Checkpoints
from trainer.job.command import PAIR_ROLES, add_reserve_flags
from trainer.job.receipts import Reserve
from trainer.job.report import MODEL
from trainer.job.task import Scores
from trainer.ngram.log_reading import ROLES, read_texts

EXAMPLE = """riido-train evaluate code mined/
riido-train evaluate gate.riido other-repository/ --helper code
riido-train evaluate text.riido held-out.txt --json"""


class Evaluation(NamedTuple):
    """One model on one DATA argument: its main metric, the rows' digest, and the work still to do."""

    metric: str
    digest: str
    measure: Callable[[], dict[str, Scores]]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a bundled name or a .riido file")
    parser.add_argument(
        "data",
        nargs="+",
        type=Path,
        metavar="DATA",
        help=f"{DATA_HELP}; for an n-gram model, a text or a log",
    )
    parser.add_argument("--split", default="dev", help="which qrels/SPLIT.tsv of a folder (default: dev)")
    parser.add_argument("--helper", metavar="MODEL", help="for a gate, the model that it was trained for")
    parser.add_argument("--labels", type=Path, metavar="FILE", help="more labels, which have no example")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_table_flags(parser, list(dict.fromkeys(PAIR_ROLES + ROLES)))
    add_reserve_flags(parser)
    add_trust_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.final:
        arguments.split = "test"
    elif Path(arguments.split).name.lower() == "test":
        raise InputError("the test split is reserved for a finished model; pass --final to read it")
    model = load_model(arguments.model, arguments)
    if model.kind not in _KINDS:
        raise InputError(f"a {model.kind} is measured only by its job; see its report, or train with --final")
    evaluations = {str(path): _KINDS[model.kind](model, path, arguments) for path in arguments.data}
    digests = {path: evaluation.digest for path, evaluation in evaluations.items()}
    reserve = Reserve(digests, reused=arguments.reused) if arguments.final else None
    results = {path: evaluation.measure() for path, evaluation in evaluations.items()}
    is_reused = False
    if reserve:
        receipt = reserve.receipt(model.digest, model.provenance)
        reserve.record(receipt)
        is_reused = receipt["reused"]

    titles = {path: f"{path} (reused)" if is_reused else path for path in results}
    if arguments.json:
        print(json.dumps({titles[path]: report.figures_of(results[path]) for path in results}, indent=2))
        return 0
    for path, systems in results.items():
        print(report.table(printable(titles[path]), report.figures_of(systems)))
        print(*report.comparisons(report.differences_of(systems), evaluations[path].metric), "", sep="\n")
    return 0


def _ranker(model: Any, path: Path, arguments: argparse.Namespace) -> Evaluation:
    from runtime.hints.ranker import Ranker
    from trainer.ranker import files, judging

    if (path / files.HISTORY).is_file() and isinstance(model, Ranker):
        history = files.History.read(path)
        judge, split = files.Judge([history]), arguments.split
        if not history.splits.get(split):
            raise InputError(f"{path} has no commits in the split {split}; expected train, dev or test")
        return Evaluation(
            files.FileRankerTask.metric,
            history.digest(split),
            lambda: {MODEL: judge.scores(model, split), **judge.controls(model, split)},
        )
    data = _read(path, arguments)
    return Evaluation(
        "mrr",
        questions_digest(data.dev),
        lambda: {
            MODEL: judging.judge(judging.model_system(model), [data], "dev"),
            **judging.controls([data], "dev"),
        },
    )


def _encoder(model: Any, path: Path, arguments: argparse.Namespace) -> Evaluation:
    from trainer.menu import judging
    from trainer.menu.command import is_menu
    from trainer.menu.examples import Menu

    if not is_menu(path, table_options(arguments)):
        return _ranker(model, path, arguments)
    data = _read(path, arguments)
    menu = Menu.of(data.documents)
    encoders = {MODEL: model, "labels": load("labels"), "labels-32k": load("labels-32k")}
    return Evaluation(
        judging.MEANING,
        questions_digest(data.dev),
        lambda: {
            name: judging.judge(encoder, menu, menu.examples(data.dev)) for name, encoder in encoders.items()
        },
    )


def _gate(gate: Any, path: Path, arguments: argparse.Namespace) -> Evaluation:
    from trainer.gate import judging
    from trainer.gate.observing import Observer
    from trainer.gate.plan import GatePlan

    if gate.helper.kind == CALLABLE:
        raise InputError("this gate's helper is a Python callable; measure it with train_gate(final=True)")
    helper = None
    if arguments.helper not in (None, IDENTIFIER_HINTS):  # the gate vouches for a file, by its digest
        digest = None if arguments.helper in models.NAMES else gate.helper.name or None
        helper = resolve(load(arguments.helper, sha256=digest), ["ranker", "encoder"], "helper")
    gate.require_helper(helper, "change --helper")
    data, credit = _read(path, arguments), GatePlan().top_ten_credit

    def measure() -> dict[str, Scores]:
        observed = Observer(gate.helper, helper, Checkpoints()).observe([data], ["dev"])
        scores = judging.judge([gate] * len(observed.ranks), observed, credit)
        return {
            MODEL: scores,
            **judging.fixed_controls(observed, credit),
            judging.GAP_RULE: judging.gap_rule(scores, observed, credit),
        }

    return Evaluation("gain", questions_digest(data.dev), measure)


def _ngram(model: Any, path: Path, arguments: argparse.Namespace) -> Evaluation:
    from trainer.ngram import judging

    texts = read_texts([path], table_options(arguments), log=model.completes)
    return Evaluation(
        "bits_per_byte",
        judging.digests([path], texts)[str(path)],
        lambda: {MODEL: judging.judge(model, texts), **judging.controls(model.body.trie, texts)},
    )


def _read(path: Path, arguments: argparse.Namespace) -> Dataset:
    return read_unsplit(path, arguments.split, table_options(arguments), arguments.labels)


_KINDS = {"ranker": _ranker, "encoder": _encoder, "gate": _gate, "ngram": _ngram}
