"""Fuzz one target with atheris: python -m tests.fuzz TARGET [libFuzzer flags]."""

import os
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["formats", "runtime", "trainer"]):
    import runtime
    import runtime.gate.model
    import runtime.labels.index
    import runtime.ngram.model
    from tests.fuzz.targets import TARGETS, overwritten

target = TARGETS[sys.argv[1]]


def run(data):
    with suppress(runtime.RiidoError):
        target.run(data)


def mutate(data, room, seed):
    """Binary formats give their lengths, so most mutations must keep them to get past the first check."""
    draw = random.Random(seed)
    return overwritten(data, draw) if data and draw.random() < 0.6 else atheris.Mutate(data, room)


def abort(unraisable):
    """A bounds check that fails in a kernel cannot raise."""
    sys.__unraisablehook__(unraisable)
    os.abort()


sys.unraisablehook = abort
with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(target.seeds()):
        Path(corpus, str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], corpus, "-timeout=20", *sys.argv[2:]], run, custom_mutator=mutate)
    atheris.Fuzz()
