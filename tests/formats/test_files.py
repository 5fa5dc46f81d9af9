"""Paths and capped reads."""

import io
import tracemalloc

import pytest

import runtime
from formats.files import read_at_most, read_capped


def test_a_small_file_takes_little_memory_whatever_its_limit(tmp_path):
    (tmp_path / "small").write_bytes(b"abc")
    tracemalloc.start()
    content = read_capped(tmp_path / "small", 4_000_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert content == b"abc" and peak < 20_000_000


@pytest.mark.parametrize("expected", [1, 4, 100])
@pytest.mark.parametrize("count", [0, 3, 6, 100])
def test_a_stream_is_read_up_to_a_count_whatever_was_expected(count, expected):
    assert read_at_most(io.BytesIO(b"abcdef"), count, expected) == b"abcdef"[:count]


@pytest.mark.parametrize("path", [None, 1, "", "a\0b", "\ud800", ["a"]], ids=ascii)
def test_what_is_not_a_path_is_refused(path):
    index = runtime.HintIndex(model=None)
    for use in (index.save, index.open, lambda path: runtime.export_onnx("labels-32k", path)):
        with pytest.raises(runtime.InputError, match="expected the path of a file"):
            use(path)
