import math
import struct
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formats import hbin
from formats.errors import FormatError

FOLDER = Path(__file__).parents[1] / "cases" / "protocol"


def model(kind, scale, count, payload, dimension=8192, reserved=bytes(3)):
    return hbin.HEADER.pack(hbin.MAGIC, dimension, kind, reserved, scale, count) + payload


def test_ternary_signs_follow_the_present_weights():
    weights = hbin.read_weights(model(2, 0.5, 2, b"\x01\x02" + bytes(1022) + b"\x02"))
    assert {index: weight for index, weight in enumerate(weights) if weight} == {0: -0.5, 9: 0.5}


@pytest.mark.parametrize(
    "file",
    [
        b"RIIDOH01",
        model(2, 0, 0, bytes(1024), dimension=4096),
        model(3, 0, 0, bytes(1024)),
        model(2, 0, 0, bytes(1024), reserved=b"\0\0\1"),
        model(2, -1, 0, bytes(1024)),
        model(2, math.nan, 0, bytes(1024)),
        model(2, 0, 1, b"\1" + bytes(1024)),
        model(2, 1, 1, b"\3" + bytes(1024)),
        model(1, 0, 1, b"\1" + bytes(8191)),
        model(0, 1, 1, struct.pack("<f", math.inf) + bytes(4 * 8191)),
        *(path.read_bytes() for path in sorted(FOLDER.glob("bad-*.hbin"))),
    ],
    ids=lambda file: str(len(file)),
)
def test_refusal(file):
    with pytest.raises(FormatError, match="expected"):
        hbin.read_weights(file)


@given(st.integers(0, 1100), st.integers(0, 255))
def test_a_changed_byte_is_refused_or_gives_finite_weights(place, byte):
    file = bytearray((FOLDER / "ternary.hbin").read_bytes())
    file[place] = byte
    try:
        weights = hbin.read_weights(bytes(file))
    except FormatError:
        return
    assert len(weights) == 8192 and all(map(math.isfinite, weights))
