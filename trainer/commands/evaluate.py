"""`riido-train evaluate`: a model of any kind beside its controls, on data that it need not have seen."""

import argparse
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from formats.errors import InputError
from formats.gate import CALLABLE, IDENTIFIER_HINTS
from runtime import models
from runtime.cli.commands import add_table_flags, add_trust_flags, load_model, table_options
from runtime.cli.exits import printable
from runtime.loading import load, resolve
from trainer.data.dataset import Dataset, questions_digest
from trainer.data.reading import DATA_HELP, read_unsplit
from trainer.job.checkpoints import Checkpoints
from trainer.job.checks import MODEL
from trainer.job.command import PAIR_ROLES, add_final_flags
from trainer.job.findings import Findings, JudgedSearch, by_interval, by_searches
from trainer.job.receipts import FinalLook
from trainer.job.task import Scores
from trainer.job.uncertainty import differences
from trainer.menu import judging as menu_judging
from trainer.menu.command import is_menu
from trainer.menu.examples import Menu
from trainer.menu.failures import answers_of, failures_of
from trainer.ngram.log_reading import ROLES, read_texts

EXAMPLE = """riido-train evaluate labels searches.csv
riido-train evaluate menu.riido searches.csv --against released/menu.riido
riido-train evaluate code mined/
riido-train evaluate gate.riido other-repository/ --helper code
riido-train evaluate text.riido held-out.txt --json"""
SHOWN = 20


class Evaluation(NamedTuple):
    """One DATA argument: its main metric, its rows' digest, and how to measure a model on it.

    :ivar answers: of a model and its scores, where the rows are searches.
    :ivar failures: a model's lists of searches to look into, by title.
    """

    metric: str
    digest: str
    judge: Callable[[Any], Scores]
    controls: Callable[[Scores], dict[str, Scores]]
    answers: Callable[[Any, Scores], list[JudgedSearch]] | None = None
    failures: Callable[[Any], dict[str, list[JudgedSearch]]] = lambda _: {}
    higher_is_better: bool = True


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a bundled name or a .riido file")
    parser.add_argument(
        "data",
        nargs="+",
        type=Path,
        metavar="DATA",
        help=f"{DATA_HELP}; for an n-gram model, a text or a log",
    )
    parser.add_argument(
        "--against", metavar="MODEL", help="list what got worse than with it; exit 1 on a loss beyond chance"
    )
    parser.add_argument("--show", type=int, metavar="N", help=f"searches in each list (default: {SHOWN})")
    parser.add_argument("--split", default="dev", help="which qrels/SPLIT.tsv of a folder (default: dev)")
    parser.add_argument("--helper", metavar="MODEL", help="for a gate, the model that it was trained for")
    parser.add_argument("--labels", type=Path, metavar="FILE", help="more labels, which have no example")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_table_flags(parser, list(dict.fromkeys(PAIR_ROLES + ROLES)))
    add_final_flags(parser)
    add_trust_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.final:
        arguments.split = "test"
    elif Path(arguments.split).name.lower() == "test":
        raise InputError("the test split is reserved for a finished model; pass --final to read it")
    if (arguments.show or 0) < 0:
        raise InputError(f"--show is {arguments.show}; expected a number from 0")
    model = load_model(arguments.model, arguments)
    if model.kind not in _KINDS:
        raise InputError(f"a {model.kind} is measured only by its job; see its report, or train with --final")
    evaluations = {str(path): _KINDS[model.kind](model, path, arguments) for path in arguments.data}
    other = arguments.against and _other(model, arguments)
    digests = {path: evaluation.digest for path, evaluation in evaluations.items()}
    look = FinalLook(digests, reused=arguments.reused) if arguments.final else None
    findings = {path: _measure(each, model, other, arguments) for path, each in evaluations.items()}
    if look:
        look.record(receipt := look.receipt(model.digest, model.provenance))
        findings = {path + " (reused)" * receipt["reused"]: found for path, found in findings.items()}

    if arguments.json:
        has_lists = bool(other) or arguments.show is not None
        print(json.dumps({path: found.as_json(has_lists) for path, found in findings.items()}, indent=2))
    else:
        for path, found in findings.items():
            print(
                *found.as_text(printable(path), SHOWN if arguments.show is None else arguments.show), sep="\n"
            )
    return int(any(found.comparison and found.comparison.is_loss for found in findings.values()))


def _other(model: Any, arguments: argparse.Namespace) -> Any:
    searches_code = model.kind == "ranker" or (
        model.kind == "encoder"
        and not all(is_menu(path, table_options(arguments)) for path in arguments.data)
    )
    kinds = ("ranker", "encoder") if searches_code else (model.kind,)
    return load_model(arguments.against, arguments, *kinds, pinned=False)


def _measure(evaluation: Evaluation, model: Any, other: Any, arguments: argparse.Namespace) -> Findings:
    scores = evaluation.judge(model)
    systems, comparison = {MODEL: scores, **evaluation.controls(scores)}, None
    if other:
        name = arguments.against if arguments.against != MODEL else f"./{MODEL}"
        systems[name] = theirs = evaluation.judge(other)
        if evaluation.answers:
            comparison = by_searches(
                name, evaluation.answers(model, scores), evaluation.answers(other, theirs)
            )
        else:
            gap = differences(scores, {name: theirs})[name][evaluation.metric]
            comparison = by_interval(name, gap, evaluation.higher_is_better)
    return Findings(evaluation.metric, systems, evaluation.failures(model), comparison)


def _ranker(model: Any, path: Path, arguments: argparse.Namespace) -> Evaluation:
    from runtime.hints.ranker import Ranker
    from trainer.ranker import history_task, judging

    if (path / history_task.HISTORY).is_file() and isinstance(model, Ranker):
        history = history_task.MinedHistory.read(path)
        histories, split = [history], arguments.split
        if not history.splits.get(split):
            raise InputError(f"{path} has no commits in the split {split}; expected train, dev or test")
        return Evaluation(
            history_task.HistoryTask.metric,
            history.digest(split),
            lambda each: history_task.judge(histories, Ranker.serving(each), split),
            lambda _: history_task.controls(histories, model, split),
        )
    data = _read(path, arguments)

    def answers(_: Any, scores: Scores) -> list[JudgedSearch]:
        queries = [query for query in data.dev if query.relevant or query.unanswerable]
        return [
            JudgedSearch(query.text, query.searches, merit, f"rank {round(1 / merit)}" if merit else "a miss")
            for query, merit in zip(queries, np.asarray(scores.rows["mrr"]).tolist(), strict=True)
        ]

    return Evaluation(
        "mrr",
        questions_digest(data.dev),
        lambda each: judging.judge(judging.model_system(each), [data], "dev"),
        lambda _: judging.controls([data], "dev"),
        answers,
    )


def _encoder(model: Any, path: Path, arguments: argparse.Namespace) -> Evaluation:
    if not is_menu(path, table_options(arguments)):
        return _ranker(model, path, arguments)
    data = _read(path, arguments)
    menu = Menu.of(data.documents)
    examples = menu.examples(data.dev)

    def judge(encoder: Any) -> Scores:
        return menu_judging.judge(encoder, menu, examples)

    return Evaluation(
        menu_judging.AT_CUTOFF,
        questions_digest(data.dev),
        judge,
        lambda _: {name: judge(load(name)) for name in ("labels", "labels-32k") if name != arguments.model},
        lambda encoder, _: answers_of(encoder, menu, examples),
        lambda encoder: failures_of(encoder, menu, examples, data.unclicked),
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
    observed = cache(lambda: Observer(gate.helper, helper, Checkpoints()).observe([data], ["dev"]))

    def judge(each: Any) -> Scores:
        each.require_helper(helper, "compare gates of one helper")
        return judging.judge([each] * len(observed().ranks), observed(), credit)

    def controls(scores: Scores) -> dict[str, Scores]:
        matched = judging.gap_rule(scores, observed(), credit)
        return judging.fixed_controls(observed(), credit) | {judging.GAP_RULE: matched}

    return Evaluation("gain", questions_digest(data.dev), judge, controls)


def _ngram(model: Any, path: Path, arguments: argparse.Namespace) -> Evaluation:
    from trainer.ngram import judging

    texts = read_texts([path], table_options(arguments), log=model.completes)
    return Evaluation(
        "bits_per_byte",
        judging.digests([path], texts)[str(path)],
        lambda each: judging.judge(each, texts),
        lambda _: judging.controls(model.body.trie, texts),
        higher_is_better=False,
    )


def _read(path: Path, arguments: argparse.Namespace) -> Dataset:
    return read_unsplit(path, arguments.split, table_options(arguments), arguments.labels)


_KINDS = {"ranker": _ranker, "encoder": _encoder, "gate": _gate, "ngram": _ngram}
