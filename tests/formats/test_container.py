"""One test for each way in which a model file is refused."""

import math
import struct

import msgpack
import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

import runtime
from formats import container
from formats.tensor import Tensor
from runtime.loading import from_bytes


def tensor(dtype="fp32", shape=(2,), data=struct.pack("<2f", 1, -2)):  # noqa: B008
    return {"dtype": dtype, "shape": list(shape), "data": data}


def content(body=(), **fields):
    ranker = {"features": ["bm25", "length"], "weights": tensor(), "scale": 1.0, "floor": 0.0, **dict(body)}
    return {
        "kind": "ranker",
        "feature_version": 1,
        "provenance": {},
        "evaluation": {},
        "body": ranker,
        **fields,
    }


def packed(body=(), **fields):
    return container.frame(msgpack.packb(content(body, **fields)))


def with_frame(frame, raw_length=None, version=1):
    return (
        container.HEADER.pack(
            container.MAGIC, version, len(frame), len(RAW) if raw_length is None else raw_length
        )
        + frame
    )


RAW = msgpack.packb(content())
GOOD = packed()
FRAME = GOOD[container.HEADER.size :]
BOMB = zstandard.ZstdCompressor(write_checksum=True).compress(bytes(1 << 24))

REFUSALS = {
    "empty": (b"", "truncated"),
    "another file": (b"PK\3\4" + bytes(40), "not a .riido"),
    "oversized": (GOOD + bytes(container.MAX_FILE_BYTES), "limit is 16,000,000"),
    "newer format": (with_frame(FRAME, version=2), "format version 2.*Upgrade"),
    "bytes after the frame": (GOOD + b"\0", "padded"),
    "a second frame": (with_frame(FRAME + FRAME), "damaged"),
    "empty content": (with_frame(zstandard.compress(b""), 0), "unpacks to 0"),
    "raw length above the cap": (with_frame(FRAME, container.MAX_RAW_BYTES + 1), "unpacks to"),
    "frame larger than the header says": (with_frame(BOMB), "does not declare"),
    "frame without a size": (
        with_frame(zstandard.ZstdCompressor(write_content_size=False, write_checksum=True).compress(RAW)),
        "does not declare",
    ),
    "frame without a checksum": (with_frame(zstandard.compress(RAW)), "no checksum"),
    "bytes after the map": (container.frame(RAW + b"\0"), "not valid msgpack"),
    "not a map": (container.frame(msgpack.packb([1])), "expected a map"),
    "duplicate key": (container.frame(b"\x82\xa1a\1\xa1a\2"), "duplicate key"),
    "long list": (packed(provenance={"a": [0] * 257}), "max_array_len"),
    "large map": (packed(provenance={str(key): 0 for key in range(257)}), "max_map_len"),
    "many containers": (packed(provenance={"a": [[{}] * 256] * 256}), "more than 10000"),
    "deep nesting": (container.frame(b"\x91" * 5000 + b"\0"), "not valid msgpack"),
    "empty extension": (packed(provenance={"a": msgpack.ExtType(1, b"")}), "extension"),
    "timestamp": (packed(provenance={"a": msgpack.Timestamp(1)}), "not valid msgpack"),
    "NaN among the figures": (packed(evaluation={"mrr": math.nan}), "finite numbers"),
    "unknown kind": (packed(kind="oracle"), "expected one of ranker"),
    "newer features": (packed(feature_version=99), "feature version 99"),
    "flag for a number": (packed(feature_version=True), "is bool; expected int"),
    "unknown field": (packed(extra=1), "unknown field 'extra'"),
    "unknown field in the body": (packed({"extra": 1}), "unknown field 'extra'"),
    "missing field": (container.frame(msgpack.packb({"kind": "ranker"})), "no field 'feature_version'"),
    "unlisted type": (packed({"weights": tensor("fp64")}), "one of fp32, int8, ternary"),
    "short tensor": (packed({"weights": tensor(data=bytes(7))}), "holds 7 bytes; expected 8"),
    "negative size": (packed({"weights": tensor(shape=(-1, -2))}), "has shape"),
    "wrong shape": (packed({"weights": tensor(shape=(1, 2))}), "of shape"),
    "infinite weight": (packed({"weights": tensor(data=struct.pack("<2f", 1, math.inf))}), "NaN or infinity"),
    "int8 of -128": (packed({"weights": tensor("int8", data=b"\1\x80")}), "-128"),
    "ternary byte too large": (packed({"weights": tensor("ternary", data=b"\xf3")}), "above 242"),
    "ternary padding": (packed({"weights": tensor("ternary", data=b"\x09")}), "past the end"),
    "NaN scale": (packed({"scale": math.nan}), "scale is nan"),
    "17 coefficients": (packed({"features": list("abcdefghijklmnopq")}), "1 to 16"),
    "unknown feature": (packed({"features": ["bm25", "luck"]}), "'luck'"),
    "meaning without an encoder": (packed({"features": ["bm25", "cosine"]}), "'cosine'"),
}


def test_a_good_file_loads():
    assert from_bytes(GOOD).coefficients == {"bm25": 1, "length": -2}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusal(name):
    file, message = REFUSALS[name]
    with pytest.raises(runtime.FormatError, match=message):
        from_bytes(file)


def test_every_truncation_is_refused():
    for length in range(len(GOOD)):
        with pytest.raises(runtime.FormatError):
            from_bytes(GOOD[:length])


def test_every_flipped_byte_is_refused():
    for place in range(len(GOOD)):
        with pytest.raises(runtime.FormatError):
            from_bytes(GOOD[:place] + bytes([GOOD[place] ^ 0xFF]) + GOOD[place + 1 :])


@given(st.integers(0, len(RAW) - 1), st.binary(min_size=1, max_size=3))
def test_a_payload_changed_below_the_checksum_is_refused_or_scores(place, change):
    try:
        model = from_bytes(container.frame(RAW[:place] + change + RAW[place + len(change) :]))
    except runtime.FormatError:
        return
    assert math.isfinite(runtime.HintIndex({"a": "def f(): pass"}, model).explain("f", "a").score)


@given(st.integers(0, 4), st.integers(0, 23), st.sampled_from(["ternary", "int8", "fp32"]))
def test_tensors_round_trip(rows, columns, dtype):
    values = np.random.default_rng(rows * columns).integers(-1, 2, (rows, columns))
    assert np.array_equal(Tensor.from_array(dtype, values).to_array(), values)


def test_ternary_weights_lie_five_to_a_byte():
    assert Tensor.from_array("ternary", [1, -1, 0, 0, 1, -1]).data == bytes([1 + 2 * 3 + 81, 2])
