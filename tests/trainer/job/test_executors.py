"""The same bytes from one process, several, and a Dask cluster on loopback that loses a worker."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import weakref
from concurrent.futures import Executor
from pathlib import Path

import pytest

import runtime
from trainer.cli import main
from trainer.job import executors
from trainer.job.checkpoints import Checkpoints, ResumingExecutor

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_small_job_starts_no_process_and_errors_come_back():
    with executors.open_executor(jobs=4) as executor:
        assert executor.submit(os.getpid).result() == os.getpid()
        with pytest.raises(ValueError, match="ten"):
            executor.submit(int, "ten").result()


def test_a_result_is_freed_without_waiting_for_the_collector():
    with executors.open_executor(jobs=1) as executor:
        resuming = ResumingExecutor(executor, Checkpoints())
        result = weakref.ref(resuming.submit(lambda: time.sleep(0.01) or set()).result())
        executor.submit(int).result()  # the lane has moved on
        assert result() is None


def test_waiting_tasks_go_to_a_process_and_outlive_it(monkeypatch):
    monkeypatch.setattr(executors, "BACKLOG_SECONDS", 0.05)
    busy, done = [], []
    with executors.open_executor(jobs=2) as executor:
        executor.submit(lambda: (busy.append(True), wait_until(lambda: done)))
        wait_until(lambda: busy)
        worker = executor.submit(os.getpid).result()
        assert worker != os.getpid()
        os.kill(worker, signal.SIGKILL)
        orphan = executor.submit(pow, 2, 10)
        time.sleep(0.1)
        done.append(True)
        assert orphan.result() == 1024


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and its two workers' processes."""
    pytest.importorskip("distributed")
    processes = []

    def start(*arguments):
        line = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", "scheduler.json", *LOOPBACK]
        processes.append(subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path))
        file = tmp_path / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], *processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


class Saboteur(Executor):
    """Freezes a worker before the fourth task, so that it holds some, and kills it at the eighth."""

    def __init__(self, executor, worker):
        self.executor, self.worker, self.submitted = executor, worker, 0

    def submit(self, function, /, *arguments):
        self.submitted += 1
        if self.submitted == 4:
            self.worker.send_signal(signal.SIGSTOP)
        if self.submitted == 8:
            time.sleep(0.2)
            self.worker.kill()
        return self.executor.submit(function, *arguments)


def test_a_cluster_gives_the_local_bytes_though_a_worker_is_killed(
    cluster, train_ngram, prose, beir, tmp_path, monkeypatch
):
    address, scheduler, *workers = cluster
    text = prose(30_000)
    with executors.open_executor(address) as executor:
        wait_until(lambda: len({*executor.map(lambda _: time.sleep(0.05) or os.getpid(), range(4))}) == 2)
        saboteur = Saboteur(executor, workers[0])
        remote = train_ngram(text, shard_bytes=2000, executor=saboteur)
    assert saboteur.submitted > 15 and workers[0].wait() == -signal.SIGKILL
    assert remote.digest == train_ngram(text).digest

    monkeypatch.chdir(tmp_path)
    main(["keygen"])
    package = str(Path(runtime.__file__).parent / "repo")
    for command, result in (
        (["ranker", str(beir(1)), "--from", "none", "--mode", "ternary_ste"], ""),
        (["mine", package], "corpus.jsonl"),
    ):
        here, there = (f"{command[0]}-{place}" for place in ("here", "there"))
        assert main([*command, "-o", here]) == main([*command, "-o", there, "--scheduler", address]) == 0
        assert Path(here, result).read_bytes() == Path(there, result).read_bytes()

    monkeypatch.setattr("trainer.job.cluster.CONNECT_SECONDS", 2)
    with executors.open_executor(address) as executor, pytest.raises(runtime.RiidoError, match="lost"):
        pending = executor.submit(time.sleep, 60)
        scheduler.kill()
        pending.result(60)


def test_an_unreachable_scheduler_is_refused(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("trainer.job.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{unlistening.getsockname()[1]}", ""):
            with pytest.raises(runtime.InputError, match="cannot reach"):
                executors.open_executor(address)


def test_a_step_whose_key_holds_many_sets_is_resumed(monkeypatch):
    monkeypatch.setattr("trainer.job.checkpoints.COSTLY_SECONDS", 0)
    monkeypatch.setattr("trainer.job.checkpoints.BYTES_PER_SECOND", float("inf"))
    menus = [frozenset({"a", str(number)}) for number in range(100)]
    assert Checkpoints("job").step(menus, lambda: "first") == "first"
    assert Checkpoints("job").step(menus, lambda: "second") == "first"
    assert Checkpoints("job").step(menus[1:], lambda: "other") == "other"
