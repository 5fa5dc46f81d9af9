"""Training a gate from Python, where the helper may be any callable."""

from collections.abc import Callable, Iterable
from pathlib import Path

from formats.files import FilePath
from runtime.loading import resolve
from runtime.model import Model
from trainer.data.reading import read_dataset
from trainer.gate.plan import GatePlan
from trainer.gate.task import GateTask
from trainer.job.run import Outcome, run_job
from trainer.signing import find_secret_key


def train_gate(
    data: Iterable[FilePath],
    output: FilePath,
    *,
    helper: Callable[[str, list[str]], Iterable[float]] | Model | FilePath | None = None,
    plan: GatePlan | None = None,
    key: str | None = None,
    final: bool = False,
    reused: bool = False,
) -> Outcome:
    """What `riido-train gate` does. A callable `helper` is called once for each query, in this process."""
    secret_key, plan = find_secret_key(key), plan or GatePlan()
    source = helper if callable(helper) else resolve(helper, ["ranker", "encoder"], "helper")
    paths = [data] if isinstance(data, str | Path) else data
    task = GateTask(plan, [read_dataset(Path(path), plan) for path in paths], source)
    return run_job(task, Path(output), secret_key, final=final, reused=reused)
