"""`Repository` beside semble and a scripted ripgrep. Each repository is held out from its own fit."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

import platformdirs

import runtime
from bench import repository_peers as peers
from bench.common import peer_program, print_table, quality_arguments
from runtime.repo.repository import coefficients_of
from runtime.text import normalise
from trainer.job.plan import digest_of
from trainer.ranker.questions import Lines, Question, ndcg, ranks_of
from trainer.recipes.code_repositories import (
    QuestionSet,
    fit_observed,
    fitted_sets,
    observations,
    question_sets,
)

ROWS = ["questions", "unnamed", "symbol", "commit", "report", "definition", "string", "ko", "other languages"]
FOLDS = 4
Pages = list[list[Lines]]


def rows_of(one: QuestionSet, question: Question) -> Iterator[str]:
    if one.name == "translated":
        yield "ko" if question.category == "ko" else "other languages"
        return
    yield question.category
    if one.name == "questions":
        yield "questions"
        name = {word[:5] for word in normalise(Path(question.targets[0].path).stem).split()}
        if name.isdisjoint(word[:5] for word in normalise(question.text).split()):
            yield "unnamed"


def figures(sets: list[QuestionSet], answer: Callable[[QuestionSet], Pages]) -> dict[str, float]:
    """NDCG@10 or, for definitions and strings, the share found first, as a mean over repositories."""
    worths: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for one in sets:
        for question, page in zip(one.questions, answer(one), strict=True):
            is_exact = question.category in ("definition", "string")
            worth = 1 in ranks_of(question.targets, page) if is_exact else ndcg(question.targets, page)
            for row in rows_of(one, question):
                worths[row][one.repository].append(worth)
    return {row: float(mean(map(mean, by_repository.values()))) for row, by_repository in worths.items()}


def held_out(fitted: list[QuestionSet], model) -> Callable[[QuestionSet], Pages]:
    found, start = observations(fitted, model), coefficients_of(model)
    folds = {name: number % FOLDS for number, name in enumerate(found)}
    fits = [
        fit_observed((some for name, some in found.items() if folds[name] != fold), start)
        for fold in range(FOLDS)
    ]

    def answer(one: QuestionSet) -> Pages:
        repository = runtime.Repository(one.folder, model, cache=False)
        repository.coefficients = fits[folds[one.repository]]
        return [[match[:3] for match in repository.search(question.text)] for question in one.questions]

    return answer


def remembered(peer: str, search: Callable[[Path, list[str]], Pages]) -> Callable[[QuestionSet], Pages]:
    """A peer's answers change only with its version, and take minutes."""

    def answer(one: QuestionSet) -> Pages:
        queries = [question.text for question in one.questions]
        key = digest_of([peer, Path(peers.__file__).read_text(), one.repository, queries])
        file = platformdirs.user_cache_path("riido-bench", ensure_exists=True) / f"repository-{key}.json"
        if not file.exists():
            file.write_text(json.dumps(search(one.folder, queries)))
        return json.loads(file.read_text())

    return answer


def main() -> None:
    parser = quality_arguments(__doc__)
    parser.add_argument(
        "--trees", type=Path, default=os.environ.get("RIIDO_BENCH_TREES"), help="default: DATA/trees"
    )
    parser.add_argument(
        "--clones", type=Path, default=os.environ.get("RIIDO_BENCH_CLONES"), help="default: DATA/clones"
    )
    parser.add_argument("--model", default="code", help="another ranker to measure, loaded unverified")
    arguments = parser.parse_args()
    trees = arguments.trees or arguments.data / "trees"
    if not trees.is_dir():
        print(f"Skipped: check the repositories out in {trees}, as docs/benchmarks.md says")
        return
    sets = list(question_sets(arguments.data / "repos", trees))
    semble, python = peer_program("semble", "python")
    ripgrep = peers.ripgrep_version()
    answers = {
        f"{semble}, without its model": remembered(semble, lambda *task: peers.semble(python, *task)),
        ripgrep: remembered(ripgrep, lambda folder, queries: [peers.ripgrep(folder, one) for one in queries]),
    }
    columns = {name: figures(sets, answer) for name, answer in answers.items()}
    fitted = fitted_sets(arguments.data, trees, arguments.clones or arguments.data / "clones")
    columns = {
        "riido": figures(sets, held_out(fitted, runtime.load(arguments.model, unverified=True)))
    } | columns
    print_table(["repositories", *columns], [[row, *(one[row] for one in columns.values())] for row in ROWS])


if __name__ == "__main__":
    main()
