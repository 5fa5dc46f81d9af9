"""Counting in bounded memory: each shard becomes a sorted run on disk, and the runs are merged."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from typing import BinaryIO

from formats.ngram import ORDER
from trainer.job.progress import progress
from trainer.ngram.corpus import TextCorpus, spill
from trainer.ngram.shard_kernel import RECORD_BYTES, cut_records, sort_records

SHARD_BYTES = 1 << 20
SHARDS_AT_ONCE = 8
FAN_IN = 64
BUFFER_BYTES = 1 << 18


def count_shard(text: bytes, start: int, lines: bool, held_out: bytes) -> bytearray:
    """One shard's sorted records. It needs nothing but its arguments, so any worker can run it."""
    records: bytearray = cut_records(text, start, lines, held_out)
    sort_records(records)
    return records


def sorted_records(
    corpus: TextCorpus, held_out: Sequence[range], executor: Executor, shard_bytes: int
) -> Iterator[bytearray]:
    """The records of the whole corpus, in order, a piece at a time."""
    tiers: defaultdict[int, list[BinaryIO]] = defaultdict(list)
    shards = _counted_shards(corpus, held_out, executor, shard_bytes)
    for records in progress(shards, "Counting", -(-corpus.size // shard_bytes)):
        tier, run = 0, spill([records], corpus.folder)
        while len(tiers[tier]) == FAN_IN:  # every run is an open file, and a process may have few
            run, tiers[tier] = spill(_merge([*tiers[tier], run]), corpus.folder), []
            tier += 1
        tiers[tier].append(run)
    return _merge([run for runs in tiers.values() for run in runs])


def _counted_shards(
    corpus: TextCorpus, held_out: Sequence[range], executor: Executor, shard_bytes: int
) -> Iterator[bytearray]:
    pending: deque[Future[bytearray]] = deque()
    for start in range(0, corpus.size, shard_bytes):
        stop = min(start + shard_bytes, corpus.size)
        flags = bytearray(stop - start)
        for positions in held_out:
            first, end = max(positions.start, start), min(positions.stop, stop)
            if first < end:
                flags[first - start : end - start] = b"\1" * (end - first)
        before = min(start, 1)
        text = corpus.read(start - before, stop + ORDER)
        pending.append(executor.submit(count_shard, text, before, corpus.lines, bytes(flags)))
        if len(pending) == SHARDS_AT_ONCE:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _merge(runs: Sequence[BinaryIO]) -> Iterator[bytearray]:
    """Each round sorts what every run's buffer holds up to the least of their last keys. Closes the runs."""
    with ExitStack() as stack:
        buffers = {stack.enter_context(run): bytearray() for run in runs}
        while True:
            for file, buffer in buffers.items():
                buffer += file.read(BUFFER_BYTES - len(buffer))
            filled = [buffer for buffer in buffers.values() if buffer]
            if not filled:
                break
            bound = min(buffer[-RECORD_BYTES:-1] for buffer in filled)
            piece = bytearray().join(_take_up_to(bound, buffer) for buffer in filled)
            sort_records(piece)
            yield piece


def _take_up_to(bound: bytearray, buffer: bytearray) -> bytearray:
    starts = range(0, len(buffer), RECORD_BYTES)
    end = RECORD_BYTES * bisect_right(starts, bound, key=lambda start: buffer[start : start + len(bound)])
    taken = buffer[:end]
    del buffer[:end]
    return taken
