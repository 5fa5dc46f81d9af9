"""The `code` model's encoder by its cosine alone, and what adapting it to one repository adds."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import runtime
from bench.common import print_table, quality_arguments
from bench.hints_quality import NAMELESS, figures, read
from formats.fields import Fields
from runtime.encoder.model import Encoder
from trainer.data.dataset import Dataset
from trainer.data.splits import divide
from trainer.encoder.plan import EncoderPlan
from trainer.encoder.task import EncoderTask
from trainer.recipes.code_ranker import GO_SETS


def adapted(encoder: Encoder, dataset: Dataset) -> Encoder:
    """What the default plan chooses, given the dataset's queries."""
    plan = EncoderPlan()
    train, dev = divide(dataset.dev, plan, fixed_menu=False)
    task = EncoderTask(plan, [replace(dataset, train=train, dev=dev)], encoder)
    fitted = [
        Encoder(Fields(candidate.fit().body, "encoder"))
        for candidate in task.candidates(ThreadPoolExecutor(1))
    ]
    return max([encoder, *fitted], key=lambda model: task.judge(model, "dev").figures()["mrr"])


def main(hints: Path, split: str, encoder: Encoder) -> None:
    rows = [
        (name, figures(encoder, [read(hints / name, split)])["mrr"], "")
        for name in ("cosqa", "conala", "staqc")
    ]
    for name in GO_SETS:
        measured = [read(hints / name, split, NAMELESS)]
        # Adapting learns from the dev queries, so only the test ones can judge it.
        after = (
            figures(adapted(encoder, read(hints / name, "dev", NAMELESS)), measured)["mrr"]
            if split == "test"
            else ""
        )
        rows.append((f"{name}, names removed", figures(encoder, measured)["mrr"], after))
    print_table([f"{split} MRR", "Cosine alone", "Adapted"], rows)


if __name__ == "__main__":
    arguments = quality_arguments(__doc__).parse_args()
    main(arguments.data / "hints", arguments.split, runtime.load("code").encoder)
