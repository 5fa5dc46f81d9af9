"""What a gate's decision costs, and what a skipped call saves, on go-etcd."""

import json
import subprocess
import sys

import pytest

import runtime
from bench.common import ALL_CORES, print_table, race
from trainer.data.reading import read_dataset, read_unsplit
from trainer.gate.plan import GatePlan
from trainer.gate.task import GateTask
from trainer.job.run import run_job


@pytest.mark.parametrize("name", [None, "code"])
def test_gate(data, tmp_path, name):
    helper, plan = name and runtime.load(name), GatePlan(depths=(2,))
    training = [read_dataset(data / "hints" / each, plan) for each in ("go-containerd", "go-docker")]
    path = run_job(GateTask(plan, training, helper), tmp_path / "gate.riido", None).path
    etcd = read_unsplit(data / "hints" / "go-etcd", "dev")
    documents = {key: document.whole for key, document in etcd.documents.items()}
    queries = [query.text for query in etcd.dev]
    gated = runtime.HintIndex(documents, helper, gate=runtime.load(path, unverified=True))
    ungated = runtime.HintIndex(documents, helper)

    warm = {
        "the decision": lambda: list(map(gated.calls_helper, queries)),
        "search with the gate": lambda: list(map(gated.search, queries)),
        f"search, model={name}": lambda: list(map(ungated.search, queries)),
    }
    print_table(["warm", "µs"], ((each, round(1e6 * s / len(queries))) for each, s in race(warm).items()))

    def command(calls, *flags):
        query = next(query for query in queries if gated.calls_helper(query) == calls)
        entries = [{"id": key, "text": text} for key, text in documents.items()]
        request = json.dumps({"snapshot_id": "etcd", "query": query, "documents": entries}).encode()
        line = [sys.executable, "-m", "runtime.cli.hints", "--limit", "20", *flags]
        return lambda: subprocess.run(line, input=request, stdout=subprocess.DEVNULL, check=True)

    always = ["--model", name] if name else ["--identifier-hints"]
    gate = ["--gate", str(path), "--gate-sha256", runtime.load(path, unverified=True).digest]
    cold = {
        "BM25": command(False),
        "always call": command(False, *always),
        "gate skips": command(False, *always, *gate),
        "gate calls": command(True, *always, *gate),
    }
    print_table(
        ["riido-hints", "ms"], ((each, round(1e3 * s)) for each, s in race(cold, 15, cores=ALL_CORES).items())
    )
