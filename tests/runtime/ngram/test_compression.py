import os
import random
import subprocess
import sys
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime


@given(st.binary(max_size=200), st.integers(1, 3))
def test_every_round_trip_is_exact(model, piece, repeats):
    assert model.decompress(model.compress(piece * repeats)) == piece * repeats


@pytest.mark.parametrize(
    "text", [bytes(270_000), b"\xff" * 3000, random.Random(0).randbytes(20_000)], ids=len
)
def test_extremes_come_back(model, text):
    assert model.decompress(model.compress(text)) == text


def test_the_stream_is_as_long_as_the_scores_claim(model, prose):
    text = prose(30_000, seed=1)
    stream = model.compress(text)
    assert len(stream) == pytest.approx(model.bits_per_byte(text, adapt=True) * len(text) / 8, rel=0.01)
    assert model.decompress(stream) == text


def test_kernels_for_another_processor_decode_the_stream(model, prose):
    text = prose(20_000, seed=2)
    program = (
        "import runtime, sys; model = runtime.load(sys.argv[1], unverified=True); "
        "print(model.decompress(sys.stdin.buffer.read()))"
    )
    decoded = subprocess.check_output(
        [sys.executable, "-c", program, model.source],
        input=model.compress(text),
        env=os.environ | {"RIIDO_BASELINE_KERNELS": "1"},
    )
    assert decoded.decode().strip() == repr(text)


def test_any_damage_is_noticed(model):
    stream = model.compress("the work shall mean")
    for place in range(len(stream)):
        for damaged in (stream[:place], stream[:place] + bytes([stream[place] ^ 4]) + stream[place + 1 :]):
            with pytest.raises(runtime.FormatError):
                model.decompress(damaged)


@pytest.mark.parametrize(
    ("place", "problem"), [(10, "ends before"), (14, "checksum"), (19, "checksum|ends before")]
)
def test_a_wrong_stream_with_a_right_trailer_is_refused(model, place, problem):
    stream = bytearray(model.compress("the work shall mean")[:-4])
    stream[place] ^= 0x40
    with pytest.raises(runtime.FormatError, match=problem):
        model.decompress(stream + zlib.crc32(stream).to_bytes(4, "little"))


def test_a_stream_names_its_model(model, train_ngram):
    with pytest.raises(runtime.FormatError, match=model.digest[:12]):
        train_ngram("other text").decompress(model.compress("text"))
