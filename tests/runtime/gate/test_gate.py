"""Gates in the runtime: the file's checks, the features, `HintIndex` and `riido-hints`."""

import json
import pickle
import random
from array import array
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime
from formats import container
from formats.gate import NODE_ARRAYS
from formats.tensor import Tensor
from runtime.gate.model import FEATURES, identify
from runtime.gate.names_kernel import count_words
from runtime.gate.ranks_kernel import Ranks
from runtime.hints.model_search import ModelSearch
from runtime.hints.search import KeywordSearch
from runtime.loading import from_bytes
from runtime.protocol import policies
from runtime.protocol.pipeline import Pipeline
from runtime.protocol.request import Request

STUMP = {"feature": [0, -1, -1], "cut": [1, 0, 0], "left": [1, 0, 0], "right": [2, 0, 0], "value": [0, -1, 5]}


def gate_file(helper=None, *, interleaved=False, features=("likely_saving",), **arrays):
    """By default it calls where the query names nothing, or something that BM25 put beyond the top ten."""
    body = {
        "helper": identify(helper, interleaved=interleaved, depth=200)._asdict(),
        "features": list(features),
        "threshold": 1.0,
        **{
            name: Tensor.from_array(NODE_ARRAYS[name], row).to_map() for name, row in (STUMP | arrays).items()
        },
    }
    return container.pack("gate", 1, body)


def gate_for(helper=None, **settings):
    return from_bytes(gate_file(helper, **settings))


def chain(depth):
    """Each split's left child is a leaf."""
    nodes = range(2 * depth + 1)
    splits = [node % 2 == 0 and node < 2 * depth for node in nodes]
    return {
        "feature": [0 if split else -1 for split in splits],
        "left": [(node + 1) * splits[node] for node in nodes],
        "right": [(node + 2) * splits[node] for node in nodes],
        "cut": [node // 2 for node in nodes],
        "value": list(nodes),
    }


def helpers_built(monkeypatch):
    built, caught_up = [], Pipeline._caught_up

    def noting(pipeline, part):
        if isinstance(part, KeywordSearch):
            built.append(part if isinstance(part, ModelSearch) else "identifiers")
        return caught_up(pipeline, part)

    monkeypatch.setattr(Pipeline, "_caught_up", noting)
    return built


def shared_letters(query, texts):
    return [sum(word in text.lower() for word in query.split()) for text in texts]


def test_a_value_equal_to_the_cut_goes_left():
    gate = gate_for(**chain(4))
    assert [gate.predict([value]) for value in (0, 0.5, 1, 3, 3.5)] == [1, 3, 3, 7, 8]
    assert gate.calls([0])  # 1 equals the threshold


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"left": [0, 0, 0]}, "child 0"),
        ({"right": [1, 0, 0]}, "child 1"),
        ({"right": [3, 0, 0]}, "child 3"),
        ({"feature": [1, -1, -1]}, "feature 1"),
        ({"left": [1, 2, 0]}, "feature -1"),
        ({"feature": [-1, -1, -1], "left": [0, 0, 0], "right": [0, 0, 0]}, "never reached"),
        ({"value": [0, 1]}, "one count"),
        ({name: [] for name in STUMP}, "one count"),
        (chain(5), "depth 5"),
        ({"features": ["the_answer"]}, "the_answer"),
    ],
)
def test_a_broken_tree_is_refused_at_load(change, message):
    with pytest.raises(runtime.FormatError, match=message):
        gate_for(**change)


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans(), st.booleans(), st.booleans()), min_size=1))
def test_ranks_match_a_sort(rows):
    scores, present, allowed, asked = zip(*rows, strict=True)
    places = random.Random(0).sample(range(len(rows)), len(rows))
    places = [place if here else -1 for place, here in zip(places, present, strict=True)]
    found = Ranks(array("d", scores), array("i", places), bytearray(allowed))
    visible = [slot for slot in range(len(rows)) if present[slot] and allowed[slot]]
    order = sorted(visible, key=lambda slot: (-scores[slot], places[slot]))
    assert found.top(5) == [slot for slot in order if scores[slot]][:5]
    ranks = {slot: rank for rank, slot in enumerate(order, 1) if asked[slot]}
    assert list(found.ranks(set(ranks)).items()) == list(ranks.items())


def features_of(query, texts):
    return dict(zip(FEATURES, Pipeline.over(texts).gate_features(query), strict=True))


@pytest.mark.parametrize(
    ("query", "receiver", "stakes"),
    [
        ("Close closes the store", "PoolStore", (2.5, 0)),
        ("Close closes the store", "Restorer", (0, 2.5)),
        ("Close the store", "Restorer", (2.5, 0)),
    ],
)
def test_a_buried_declaration_is_a_harm_if_it_is_surely_meant_and_bm25_missed_no_word(
    query, receiver, stakes
):
    texts = ["store close"] * 29 + [f"func (p *{receiver}) Close() error"]
    features = features_of(query, texts)
    assert (features["likely_saving"], features["likely_harm"]) == stakes


@given(st.text(), st.lists(st.text(), min_size=1, max_size=3))
def test_features_are_finite_for_any_text(query, texts):
    assert all(abs(value) < 1e6 for value in features_of(query, texts).values())


@pytest.mark.parametrize("name", [None, "code"])
def test_the_helper_is_not_even_indexed_until_it_is_called(repository, monkeypatch, name):
    documents, queries = repository(0)
    model, built = name and runtime.load(name), helpers_built(monkeypatch)
    index, plain = (
        runtime.HintIndex(documents, model, gate=gate_for(model)),
        runtime.HintIndex(documents, None),
    )
    assert not index.calls_helper(queries[1]) and index.calls_helper(queries[100])
    assert index.search(queries[1]) == plain.search(queries[1])
    assert index.rank(queries[1]) == plain.rank(queries[1])
    assert index.explain(queries[1], "d1") == plain.explain(queries[1], "d1")
    assert not built
    hit = index.search(queries[100])[0]
    assert hit.id == "d100" and index.explain(queries[100], "d100").score == pytest.approx(hit.score)
    assert "d100" in index.rank(queries[100])[:2] and len(built) == 1


@pytest.mark.parametrize("called_before", [False, True])
@pytest.mark.parametrize("name", [None, "code"])
def test_a_changed_saved_or_pickled_index_equals_a_fresh_one(repository, tmp_path, name, called_before):
    documents, queries = repository(0)
    gate = gate_for(name and runtime.load(name))
    index = runtime.HintIndex(documents, name, gate=gate)
    if called_before:
        index.search(queries[0])
    changes = {"d8": documents["d12"], "new": documents["d4"]}
    index.remove(["d4", "d5"])
    index.add(changes)
    kept = {key: text for key, text in (documents | changes).items() if key not in ("d4", "d5")}

    def answers(each):
        return [(each.calls_helper(query), each.search(query), each.rank(query)) for query in queries[:14]]

    expected = answers(runtime.HintIndex(kept, name, gate=gate))
    assert answers(index) == answers(pickle.loads(pickle.dumps(index))) == expected
    index.save(tmp_path / "saved")
    assert answers(runtime.HintIndex.open(tmp_path / "saved", gate=gate)) == expected


def test_hidden_documents_are_neither_shown_to_the_helper_nor_counted_by_the_gate(repository):
    documents, queries = repository(0)
    seen = []

    def helper(query, texts):
        seen.extend(texts)
        return shared_letters(query, texts)

    index = runtime.HintIndex(documents, None, gate=gate_for(helper), helper=helper)
    assert index.rank(queries[1])[0] == "d1" and not seen
    assert index.rank(queries[8], allow=["d7", "d8"]) == ["d8", "d7"]
    assert seen == [documents["d7"], documents["d8"]]
    assert index.calls_helper(queries[1], allow=["d2"])  # among these, it names nothing
    assert index.search(queries[8] + " ctx", 1)[0].id == "d8"


@pytest.mark.parametrize("answer", [None, [1.0], ["high"] * 160, [float("nan")] * 160])
def test_a_helper_must_score_each_text(repository, answer):
    documents, queries = repository(0)

    def helper(query, texts):
        return answer

    with pytest.raises(runtime.InputError, match="expected 160 numbers"):
        runtime.HintIndex(documents, None, gate=gate_for(helper), helper=helper).rank(queries[0])


@pytest.mark.parametrize(
    ("trained_for", "arguments"),
    [
        (None, {}),
        (None, {"model": None, "helper": len}),
        (shared_letters, {"model": None}),
        (len, {"helper": len}),
    ],
)
def test_an_index_refuses_another_helper(trained_for, arguments):
    with pytest.raises(runtime.InputError, match=r"trained for|expected a callable"):
        runtime.HintIndex({}, gate=gate_for(trained_for), **arguments)


def test_a_gate_for_the_first_bundled_code_model_takes_the_present_one(repository):
    first = SimpleNamespace(digest="08b033e7f0abd7d32c5e29a73083653a561e409089ce1d4bc73ee051df61e416")
    documents, queries = repository(0)
    assert runtime.HintIndex(documents, "code", gate=gate_for(first)).search(queries[100])[0].id == "d100"


def request(documents, query):
    entries = [{"id": key, "text": text} for key, text in documents.items()]
    return json.dumps({"snapshot_id": "v1", "query": query, "documents": entries})


def test_the_filter_indexes_nothing_more_for_a_skipped_query(repository, monkeypatch):
    documents, queries = repository(0)
    asked, built = Request(request(documents, queries[1]).encode()), helpers_built(monkeypatch)
    orderer = policies.Orderer(asked, None, gate_for(), identifier_hints=True, interleaved=False)
    assert orderer.rank(queries[1]).policy == "bm25_gate_skipped" and not built


@pytest.mark.parametrize(
    ("flags", "policy"),
    [
        (["--identifier-hints"], "identifier_bm25_baseline_first"),
        (["--model", "code"], "model_complete"),
        (["--model", "code", "--interleave"], "model_bm25_interleave"),
    ],
)
def test_a_session_decides_each_query_as_the_index_does(run, repository, tmp_path, flags, policy):
    documents, queries = repository(0)
    model = runtime.load("code") if "code" in flags else None
    (tmp_path / "gate.riido").write_bytes(file := gate_file(model, interleaved="--interleave" in flags))
    gate = from_bytes(file)
    lines = request(documents, queries[1]) + "\n" + json.dumps({"query": queries[100]})
    pinned = ["--gate", tmp_path / "gate.riido", "--gate-sha256", gate.digest]
    result = run("riido-hints", *flags, *pinned, "--session", "--limit", 160, stdin=lines)
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [answer["policy"] for answer in answers] == ["bm25_gate_skipped", policy]
    index = runtime.HintIndex(documents, model, gate=gate)
    for answer, query in zip(answers, (queries[1], queries[100]), strict=True):
        assert [candidate["candidate_id"] for candidate in answer["candidates"]] == index.rank(query)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--identifier-hints"], "no signature"),
        (["--identifier-hints", "--gate-sha256", "0" * 64], "altered or another file"),
        (["--unverified"], "needs the helper"),
        (["--unverified", "--model", "code"], "trained for identifier hints"),
        (["--identifier-hints", "--gate", "code"], "must be gate"),
    ],
)
def test_the_filter_refuses(run, tmp_path, flags, message):
    (tmp_path / "gate.riido").write_bytes(gate_file())
    result = run("riido-hints", "--gate", tmp_path / "gate.riido", *flags, stdin=request({"a": "b"}, "b"))
    assert (result.returncode, result.stdout) == (1, "") and message in result.stderr


WORDS = st.lists(st.text("abé", min_size=1, max_size=2).map(str.encode), max_size=40)


@given(WORDS, WORDS, WORDS, WORDS)
def test_word_counts_match_plain_searches(parts, tokens, words, whole):
    held = set(words) & set(parts)
    expected = len(held - (set(tokens) & set(whole))), len(held & set(parts[:12]))
    assert count_words(b" ".join(parts), b" ".join(tokens), set(words), set(whole)) == expected
