"""From an issue's whole text to the files, functions and lines that its fix edited."""

import os
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import runtime
from bench import repository_peers as peers
from bench.common import peer_program, print_table, quality_arguments
from trainer.ranker.history_task import BY_BM25
from trainer.ranker.questions import localisation
from trainer.recipes.code_repositories import issue_sets

RESULTS = 100  # enough to fill the budget of lines


def main() -> None:
    parser = quality_arguments(__doc__)
    parser.add_argument(
        "--clones", type=Path, default=os.environ.get("RIIDO_BENCH_CLONES"), help="default: DATA/clones"
    )
    parser.add_argument("--model", default="code", help="another ranker to measure, loaded unverified")
    parser.add_argument(
        "--semble-every", type=int, default=1, help="ask semble, which is slow, of every Nth issue; 0 is none"
    )
    arguments = parser.parse_args()
    clones = arguments.clones or arguments.data / "clones"
    if not clones.is_dir():
        print(f"Skipped: clone the repositories into {clones}, as docs/benchmarks.md says")
        return
    model, every = runtime.load(arguments.model, unverified=True), arguments.semble_every
    semble, python = peer_program("semble", "python") if every else ("", Path())
    file = arguments.data / "issues" / ("test.jsonl" if arguments.split == "test" else "train.jsonl")
    found, seconds = defaultdict(list), defaultdict(list)
    for one in issue_sets(file, clones, None):
        for repository, question in one.searches(model):
            if not any(target.is_function for target in question.targets):
                continue
            pages = {"riido": repository.search(question.text, RESULTS)}
            start = time.thread_time()
            repository.search(question.text)
            seconds[one.repository].append(time.thread_time() - start)
            fitted, repository.coefficients = repository.coefficients, BY_BM25
            pages["BM25 of files, then of their functions"] = repository.search(question.text, RESULTS)
            repository.coefficients = fitted
            if every and len(found["riido"]) % every == 0:
                pages["riido, on semble's issues"] = pages["riido"]
                [pages[f"{semble}, without its model"]] = peers.semble(
                    python, Path(repository.root), [question.text], RESULTS
                )
            for name, page in pages.items():
                found[name].append(localisation(question.targets, [result[:3] for result in page]))
    measures = list(found["riido"][0])
    print_table(
        ["system", "issues", *measures],
        [
            [name, len(rows), *(float(mean(row[measure] for row in rows)) for measure in measures)]
            for name, rows in found.items()
        ],
    )
    print_table(
        ["repository", "median ms, warm"], [[name, 1000 * median(some)] for name, some in seconds.items()]
    )


if __name__ == "__main__":
    main()
