"""The gate on each Go repository, trained on the dev queries of the other two."""

import tempfile
from pathlib import Path

import runtime
from bench.common import print_table, quality_arguments
from runtime.gate.model import identify
from trainer.data.reading import read_dataset, read_unsplit
from trainer.gate import judging
from trainer.gate.observing import Observer
from trainer.gate.plan import GatePlan
from trainer.gate.task import GateTask
from trainer.job.checkpoints import Checkpoints
from trainer.job.run import run_job


def main() -> None:
    parser = quality_arguments(__doc__)
    parser.add_argument("--helper", help="a bundled model (default: identifier hints)")
    arguments = parser.parse_args()
    helper = arguments.helper and runtime.load(arguments.helper)
    plan = GatePlan()
    folders = sorted((arguments.data / "hints").glob("go-*"))
    gates = []
    with tempfile.TemporaryDirectory() as scratch:
        for held_out in folders:
            others = [read_dataset(folder, plan) for folder in folders if folder != held_out]
            outcome = run_job(GateTask(plan, others, helper), Path(scratch, "gate.riido"), None)
            gates.append(runtime.load(outcome.path, unverified=True))
            print(f"Without {held_out.name}: {outcome.report['chosen']}")

    datasets = [read_unsplit(folder, arguments.split) for folder in folders]
    observed = Observer(identify(helper), helper, Checkpoints()).observe(datasets, ["dev"])
    credit = plan.top_ten_credit
    tree = judging.judge([gates[number] for number in observed.repositories], observed, credit)
    systems = {
        "tree": tree,
        judging.GAP_RULE: judging.gap_rule(tree, observed, credit),
        **judging.fixed_controls(observed, credit),
    }
    parts = {folder.name: observed.repositories == number for number, folder in enumerate(folders)}
    parts["all"] = observed.repositories >= 0
    print_table(
        ["Calls / pages / Recall@10", *parts],
        ([name, *(_cell(scores.rows, rows) for rows in parts.values())] for name, scores in systems.items()),
    )


def _cell(metrics, rows) -> str:
    calls, pages, recall = (metrics[name][rows] for name in ("calls", "pages", "recall@10"))
    return f"{calls.mean():.1%} / {pages.sum():,.0f} / {recall.mean():.3f}"


if __name__ == "__main__":
    main()
