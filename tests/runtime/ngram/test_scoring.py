import math
import pickle
import random
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import runtime
from runtime.ngram.model import factor_values
from runtime.ngram.outliers import odd_words
from runtime.ngram.reader_kernel import Reader
from runtime.ngram.table_kernel import Table, table_memory

both_ways = pytest.mark.parametrize("adapt", [False, True])


def successor_counts(text, stop=None, without=None):
    """The textbook counts: occurrences of the longest n-grams, and distinct left extensions of the others."""
    seen = Counter(
        text[max(end - 13, 0) : end] for end in range(1, (stop or len(text)) + 1) if end != without
    )
    counts = defaultdict(Counter)
    for length in range(13, 0, -1):
        for gram, count in [item for item in seen.items() if len(item[0]) == length]:
            counts[gram[:-1]][gram[-1]] = count
            seen[gram[1:]] += 1
    return counts


def trained_counts(text):
    """The same for the table, which counts every n-gram of the text, and adds a little for repeats."""
    before = defaultdict(list)
    for start in range(len(text)):
        for end in range(start + 1, min(start + 13, len(text)) + 1):
            before[text[start:end]].append(text[start - 1 : start])
    counts = defaultdict(Counter)
    for gram, bytes_before in before.items():
        seen, distinct = len(bytes_before), len(set(bytes_before))
        bonus = sum(seen >= 3 * distinct * 4**power for power in range(9))
        counts[gram[:-1]][gram[-1]] = seen if len(gram) == 13 else distinct + bonus
    return counts


def dirichlet(byte, history, trained, cached=None, phrases=()):
    layers = []
    for length in range(13):
        for counts, before in ((trained, b"\n" + history), (cached or {}, history)):
            if length <= len(before):
                layers.append(counts.get(before[len(before) - length :], Counter()))
    probability = 1 / 256
    for layer in [*layers, *(Counter([predicted]) for predicted in phrases)]:
        probability = (layer[byte] + 5 * probability) / (layer.total() + 5)
    return -math.log2(probability * (1 - 2**-16) + 2**-24)


def phrase_predictions(history):
    ends = [
        history[:-1].rfind(history[-n:]) + n
        for n in (16, 20, 28, 36, 48)
        if history and history[-n:] in history[:-1]
    ]
    return [history[end] for end in dict.fromkeys(ends)]


@pytest.fixture(scope="module")
def plain(train_ngram, prose):
    text = prose(500)
    return train_ngram(text, concentration=5.0), trained_counts(text)


def test_the_table_equals_textbook_dirichlet_mixing(plain, prose):
    model, trained = plain
    text = prose(150)[40:] + b"\xff\0" + prose(150, seed=1)
    expected = [dirichlet(text[at], text[:at], trained) for at in range(len(text))]
    assert list(model.scores(text)) == pytest.approx(expected, abs=1e-4)


def test_the_caches_equal_their_textbook_versions(plain, prose):
    model, trained = plain
    phrase = prose(60, seed=2)
    text = phrase + b"#" + phrase[20:45] + b"!" + phrase + prose(30)
    expected = [
        dirichlet(
            text[at], text[:at], trained, at and successor_counts(text, at), phrase_predictions(text[:at])
        )
        for at in range(len(text))
    ]
    assert list(model.scores(text, adapt=True)) == pytest.approx(expected, abs=0.02)


def test_rescoring_uses_every_count_but_the_byte_s_own(plain, prose):
    model, trained = plain
    text = prose(60, seed=2) * 2 + b"#" + prose(30, seed=2)
    expected = [
        dirichlet(text[at], text[:at], trained, successor_counts(text, without=at + 1))
        for at in range(len(text))
    ]
    assert list(model.rescore(text)) == pytest.approx(expected, abs=1e-4)


@both_ways
@settings(max_examples=30)
@given(size=st.integers(0, 900), tail=st.binary(max_size=3), repeats=st.integers(1, 3))
def test_probabilities_sum_to_one_and_are_what_scoring_uses(model, prose, adapt, size, tail, repeats):
    context = prose(size, seed=3) * repeats + tail
    probabilities = model.next_probabilities(context, adapt)
    assert probabilities.shape == (256,) and probabilities.min() > 0
    assert probabilities.sum() == pytest.approx(1, abs=1e-6)
    for byte in (probabilities.argmax(), 32, 101, 255):
        cost = model.scores(context + bytes([byte]), adapt)[-1]
        assert cost == pytest.approx(-math.log2(probabilities[byte]), abs=1e-4)


@both_ways
def test_later_bytes_never_change_an_earlier_score(model, prose, adapt):
    text = prose(3000, seed=4)
    whole = model.scores(text * 2, adapt)
    for cut in (1, 14, 49, 2999):
        assert model.scores(text[:cut] + b"something else", adapt)[:cut] == whole[:cut]


@both_ways
def test_random_bytes_cost_eight_bits(model, adapt):
    assert model.bits_per_byte(random.Random(5).randbytes(100_000), adapt) >= 7.99


def test_random_bytes_are_odd_even_in_a_second_pass(model):
    assert np.mean(model.rescore(random.Random(5).randbytes(20_000))) >= 7.99


def test_adapting_learns_new_words_and_forgets_them(model):
    text = "func zqx() { return kvw }\n" * 40
    first = model.bits_per_byte(text, adapt=True)
    assert first < model.bits_per_byte(text) / 4
    assert model.bits_per_byte(text, adapt=True) == first


def test_a_full_cache_starts_again(model, prose):
    text = prose(4000, seed=6)
    reader = Reader(Table(table_memory(model.body.trie)), factor_values(model.body.adaptive), True, length=6)
    assert reader.score(text) / len(text) == pytest.approx(model.bits_per_byte(text, adapt=True), rel=0.15)
    oddness = np.zeros(len(text), np.float32)
    done = reader.rescore(text, oddness)
    assert 0 < done < 300 and oddness[:done].min() > 0


def test_rescoring_points_at_planted_typos(model, prose):
    text = prose(8000, seed=7) + b"\nthe licnese shall\n" + prose(3000, seed=8) + b" any contribtor of"
    found = odd_words(text, model.rescore(text), 2)
    assert {odd.word for odd in found} == {"licnese", "contribtor"}
    for odd in found:
        assert text.decode().split("\n")[odd.line - 1][odd.column - 1 :].startswith(odd.word)


def test_str_is_scored_as_utf8_and_nothing_costs_nothing(model):
    assert model.bits_per_byte("café 뜻") == model.bits_per_byte(bytearray("café 뜻".encode()))
    assert model.bits_per_byte("") == 0 and not model.scores(b"") and not model.rescore(b"")


@pytest.mark.parametrize("text", [None, 7, ["a"], "\ud800"])
def test_other_things_are_refused(model, text):
    with pytest.raises(runtime.InputError):
        model.bits_per_byte(text)


def test_threads_and_pickled_copies_agree(model, prose):
    text = prose(5000, seed=9)
    copy = pickle.loads(pickle.dumps(model))
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda each: each.bits_per_byte(text, True), [model, copy] * 4))) == 1
    assert copy.decompress(model.compress(text)) == text
