import math
from itertools import pairwise, takewhile

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import runtime
from runtime.export.text_ranker import FEATURES, NAME_SIGNS, build_features, inputs
from runtime.onnx.session import one_thread_session
from tests.runtime.encoder.test_encoder import KNOWN, random_body
from tests.runtime.export.test_ranker_graph import ranker_of

WORDS = st.sampled_from([*KNOWN[:4], "func", "r", "close", "stops", "files", "설정"])
TEXTS = st.lists(WORDS, max_size=50).map(" ".join)
CATALOG = [
    "func (s *Server) Shutdown(ctx context.Context) error { return s.listener.Close() }",
    "def read_config(path):\n    return tomllib.load(open(path))",
    "func (s *Server) ShutdownLater(delay time.Duration) { time.AfterFunc(delay, s.stop) }",
    "def send_welcome(user):\n    smtp.send(user.email)",
]


@pytest.fixture(scope="module")
def described():
    ranker = ranker_of(["cosine"], encoder=random_body())
    session = one_thread_session(build_features(ranker.encoder).to_bytes({}))

    def describe(query, documents):
        [rows] = session.run(None, inputs(ranker, query, documents))
        return [dict(zip(FEATURES, row.tolist(), strict=True)) for row in rows]

    return ranker, describe


@pytest.fixture(scope="module")
def bundled(session_of):
    ranker = runtime.load("code")
    session = session_of(ranker, text=True)
    return lambda query, documents: session.run(["scores"], inputs(ranker, query, documents))[0]


def longest_run(asked, words, starts):
    def run_at(start):
        pairs = zip(asked[:8], words[start:], strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    start = max(starts, key=run_at)
    return start, run_at(start)


def naive_name_features(asked, words):
    start, size = longest_run(asked, words, range(8))
    following = b"".join(words[start + size : start + size + 1])
    kinds = {"lead": size > 1, "subject": size and b"".join(asked[size : size + 1]).endswith(b"s")}
    signs = {
        f"of_{min(size, 4)}": True,
        f"at_{start}": True,
        "after_short_word": start > 2 and len(words[1]) <= 3,
        "before_repeated_word": words.count(following) > 1,
        "before_long_word": len(following) > 3,
    }
    last, _ = longest_run(asked, words, reversed(range(8)))
    owner, following = words[2:last], b"".join(words[last + size : last + size + 1])
    signs |= {
        "owner_in_query": sum(word in asked[:32] for word in owner) / max(len(owner), 1),
        "after_receiver_type": size and last > 2 and words[last - 1] == words[1],
        "next_repeats": min(words.count(following), 4) / 4,
    }
    return {
        f"{kind}.{sign}": float(bool(kinds[kind]) * signs.get(sign, 0))
        for kind in kinds
        for sign in NAME_SIGNS
        if sign != "next_weight"
    }


@settings(max_examples=60)
@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=3))
@example("close files stops", ["func r close files r", "func r func close files stops"])
def test_features_equal_plain_versions(described, query, documents):
    ranker, describe = described
    encode, normalise = ranker.encoder.encode, ranker.analyser.normalise
    asked = normalise(query).split()
    for document, found in zip(documents, describe(query, documents), strict=True):
        words = normalise(document).split()
        held = set(pairwise(words[:40]))
        expected = {
            "cosine": encode([query], query=True)[0] @ encode([document])[0],
            "word_pairs": sum(pair in held for pair in pairwise(asked[:32])) / max(len(asked[:32]) - 1, 1),
            "length": math.log(1 + len(words)) / 8,
            "shortness": 12 / (12 + len(words)),
            **naive_name_features(asked, words),
        }
        assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-5)
        is_subject = any(expected[f"subject.at_{place}"] for place in range(8))
        assert found["subject.length"] == found["length"] * is_subject


def test_the_word_after_a_name_is_weighed_beside_the_heaviest_near_it(described):
    def weight(query, document):
        return described[1](f"{query} stops", [document])[0]["subject.next_weight"]

    assert weight("close", "close") == weight("close", "files") == 0
    lighter, heavier = sorted([weight("close", "close files"), weight("files", "files close")])
    assert 0 < lighter < heavier == pytest.approx(1)


def test_a_word_counts_less_the_later_it_stands_and_not_at_all_past_the_opening(described):
    rows = described[1]("close", [". " + "func " * place + "close" for place in (0, 20, 40)] + ["func"])
    assert [row["coverage"] for row in rows] == pytest.approx([1, 1, 1, 0])
    assert [row["query_spelt_in_opening"] for row in rows] == pytest.approx([1, 1 / 1.3, 0, 0])
    assert rows[0]["query_meant_in_opening"] == rows[0]["head_meant_in_query"] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("query", "first"),
    [("load settings from a file", 1), ("Shutdown stops the server", 0), ("greet by mail", 3)],
)
def test_the_bundled_ranker_puts_the_answer_first(bundled, query, first):
    assert bundled(query, CATALOG).argmax() == first


def test_a_score_does_not_depend_on_the_other_candidates(bundled):
    documents = [*CATALOG, "", "word " * 3000] * 12
    alone = [bundled("stop the server", [document])[0] for document in documents[:6]]
    np.testing.assert_allclose(bundled("stop the server", documents), alone * 12, atol=1e-3)


def test_no_documents_and_no_words_are_scored(bundled):
    assert bundled("stop", []).shape == (0,)
    assert np.isfinite(bundled("", ["", "?", "stop"])).all()


def test_a_ranker_with_no_encoder_and_no_second_set_still_exports(session_of):
    ranker = ranker_of(["coverage"])
    [scores] = session_of(ranker, text=True).run(None, inputs(ranker, "read config", CATALOG))
    assert scores.tolist() == pytest.approx([0, 0.5, 0, 0])


def test_the_command_names_its_file_and_takes_rankers_only(run, tmp_path):
    assert run("riido", "export-onnx", "code", "--text", cwd=tmp_path).stdout.startswith("code-text.onnx: ")
    assert "ranker" in run("riido", "export-onnx", "labels-32k", "--text", cwd=tmp_path).stderr
