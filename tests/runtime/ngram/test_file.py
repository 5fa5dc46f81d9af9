import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime
from formats import container
from formats.tensor import Tensor
from runtime.loading import from_bytes


@pytest.fixture(scope="module")
def body(train_ngram):
    return train_ngram("ab\nabc\nb", log=True, min_count=1).to_map()


def load(body, **changes):
    return from_bytes(container.pack("ngram", 1, body | changes, level=1))


@given(st.data())
def test_a_changed_trie_is_refused_or_still_sums_to_one(body, data):
    trie = {name: bytearray(values) for name, values in body["trie"].items()}
    values = trie[data.draw(st.sampled_from(["symbols", "marks"]))]
    values[data.draw(st.integers(0, len(values) - 1))] ^= data.draw(st.sampled_from([1, 3, 63, 64, 128, 192]))
    try:
        model = load(body, trie={name: bytes(values) for name, values in trie.items()})
    except runtime.FormatError:
        return
    for context in ("", "a", "ab", "abc", "b\na"):
        assert model.next_probabilities(context).sum() == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("symbols", "marks"),
    [
        (b"", b""),
        (b"\0a", b"\xc0"),
        (b"\0", b"\xc0"),
        (b"\0a", b"\x40\x40"),
        (b"\0a", b"\x40\xc0"),
        (b"\0a", b"\xc0\x00"),
        (b"\0aa", b"\xc0\x00\x40"),
        (b"\0ab", b"\xc0\x80\x40"),
    ],
    ids=["empty", "uneven", "no successors", "orphan", "own parent", "unended", "repeated", "past the end"],
)
def test_a_misshapen_trie_is_refused(body, symbols, marks):
    with pytest.raises(runtime.FormatError):
        load(body, trie={"symbols": symbols, "marks": marks})


@pytest.mark.parametrize("name", ["fixed", "adaptive"])
def test_too_few_factors_are_refused(body, name):
    with pytest.raises(runtime.FormatError, match="rows of factors"):
        load(body, **{name: Tensor.from_array("int8", np.zeros((7, 5))).to_map()})


@pytest.mark.parametrize("code", [-127, 127])
def test_extreme_factors_still_give_a_code(body, code):
    factors = Tensor.from_array("int8", np.full(body["adaptive"]["shape"], code))
    model = load(body, adaptive=factors.to_map())
    text = b"abcabd" * 30 + b"\xff"
    assert model.next_probabilities(text[:-1], adapt=True).sum() == pytest.approx(1, abs=1e-5)
    assert model.decompress(model.compress(text)) == text


@pytest.mark.parametrize(
    "change",
    [
        {"lines": "a\n"},
        {"lines": "a\nb\nc\nd"},
        {"novelty": 0.0},
        {"counts": Tensor.from_array("fp32", [1, 0, 1]).to_map()},
    ],
)
def test_a_damaged_log_is_refused(body, change):
    with pytest.raises(runtime.FormatError):
        load(body, log=body["log"] | change)
