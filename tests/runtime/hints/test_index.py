"""`HintIndex` through its public interface, with and without a model."""

import json
import math
import pickle
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime
from formats import container
from formats.tensor import Tensor
from runtime import HintIndex
from runtime.loading import from_bytes

CASES = [
    case
    for case in map(
        json.loads, (Path(__file__).parents[2] / "cases" / "search.jsonl").read_bytes().splitlines()
    )
    if case["kind"] == "hints"
]
WORDS = ["read", "write", "config", "file", "send", "mail", "the", "a", "retry", "cache", "é", "42"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)
CODE = {
    "config": "def read_config(path): return parse(open(path))",
    "mail": "func (m *Mailer) SendWelcome(to string) error { return m.smtp.Send(to) }",
    "http": "function parseHTTPResponse(text) { return split(text) }",
}


@pytest.fixture(scope="module", params=[None, "code"])
def model(request):
    return request.param and runtime.load(request.param)


def catalog(size, seed=0):
    draw = random.Random(seed)
    words = WORDS + [f"w{number}" for number in range(size // 3)]
    return {
        f"d{number}": f"def {draw.choice(words)}_{draw.choice(words)}(): "
        + " ".join(draw.choices(WORDS, k=3) + draw.choices(words, k=draw.randrange(12)))
        for number in range(size)
    }


def ranker(**coefficients):
    weights = Tensor.from_array("fp32", list(coefficients.values())).to_map()
    body = {"features": list(coefficients), "weights": weights, "scale": 1.0, "floor": 0.0}
    return from_bytes(container.pack("ranker", 1, body))


def naive_bm25(documents, query):
    tokens = {key: text.split() for key, text in documents.items()}
    average = sum(map(len, tokens.values())) / max(len(tokens), 1) or 1
    scores = dict.fromkeys(tokens, 0.0)
    for word in sorted(set(query.split())):
        holders = [key for key in tokens if word in tokens[key]]
        idf = math.log(1 + (len(tokens) - len(holders) + 0.5) / (len(holders) + 0.5))
        for key in holders:
            count = tokens[key].count(word)
            scores[key] += idf * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(tokens[key]) / average))
    return sorted(scores.items(), key=lambda item: -item[1])


@given(st.lists(TEXTS, max_size=12), st.sampled_from([1, 30]), TEXTS, st.integers(0, 40))
def test_plain_search_equals_naive_bm25(texts, copies, query, limit):
    documents = {str(number): text for number, text in enumerate(texts * copies)}
    expected = naive_bm25(documents, query)
    index = HintIndex(documents, None)
    assert index.search(query, limit) == [hit for hit in expected if hit[1] > 0][:limit]
    assert index.rank(query) == [key for key, _ in expected]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reported_case(case):
    hits = HintIndex({item["id"]: item["text"] for item in case["items"]}).search(case["query"])
    assert [hit.id for hit in hits[:1]] == ([] if case["expect"].get("empty") else [case["expect"]["first"]])


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("créer un résumé", "resume"),
        ("修改登录密码", "登录"),
        ("if status == 404", "404"),
        ("retries", "retry"),
    ],
)
def test_a_model_finds_accents_unspaced_text_numbers_and_inflections(text, query):
    assert HintIndex(CODE | {"it": text}).search(query)[0].id == "it"


def test_documents_may_be_records_or_pairs(model):
    records = [{"id": key, "text": text, "path": "ignored"} for key, text in CODE.items()]
    for documents in (records, [{"text": text, "id": key} for key, text in CODE.items()], CODE.items()):
        assert HintIndex(documents, model).search("read config") == HintIndex(CODE, model).search(
            "read config"
        )


def test_a_large_batch_equals_single_searches(model):
    index, queries = HintIndex(catalog(300), model), [*catalog(400, 1).values(), "", "absent"]
    assert index.search_many(queries, 3) == [index.search(query, 3) for query in queries]


def test_a_query_or_comment_in_another_language_meets_english_code():
    documents = CODE | {
        "delete": "def delete_file(path): unlink(path)",
        "comment": "def f(): ...  # 비밀번호 변경",
    }
    index = HintIndex(documents)
    for query in ("파일을 삭제하는 함수", "удалить файл", "Datei löschen"):
        assert index.search(query)[0].id == "delete"
    assert index.search("smtp를")[0].id == "mail"
    assert index.search("change password")[0].id == index.search("비밀번호")[0].id == "comment"
    assert HintIndex(documents, lexicon=None).search("удалить файл") == []


def test_identifier_styles_are_one():
    index = HintIndex(CODE)
    assert index.search("parseHTTPResponse") == index.search("parse_http_response")
    assert index.search("parse_http_response")[0].id == "http"


@pytest.mark.parametrize("query", ["", "%", "xqzjv"])
def test_no_evidence_gives_no_hits_but_a_whole_ranking(model, query):
    index = HintIndex(CODE, model)
    assert index.search(query) == []
    assert sorted(index.rank(query)) == sorted(CODE)


@pytest.mark.parametrize("seed", range(4))
def test_updates_equal_a_fresh_index(model, seed):
    draw = random.Random(seed)
    texts = list(catalog(150, seed).values())
    documents = catalog(300 * (seed % 2), seed)
    index = HintIndex(documents, model)
    for step in range(600):
        key = f"d{draw.randrange(300)}"
        if key in documents and draw.random() < 0.4:
            del documents[key]
            index.remove(key)
        else:
            documents[key] = draw.choice(texts)
            index.add(key, documents[key])
        if step % 40 == 0:
            fresh, query = HintIndex(documents, model), " ".join(draw.choices(WORDS, k=3))
            assert index.search(query) == fresh.search(query)
            assert index.rank(query) == fresh.rank(query)
            assert list(index) == list(documents)


def test_one_large_batch_equals_many_small_ones(model):
    documents = catalog(1200)
    items, piecemeal = list(documents.items()), HintIndex({}, model)
    for start in range(0, len(items), 100):
        piecemeal.add(items[start : start + 100])
    assert HintIndex(documents, model).search("read w7 file", 50) == piecemeal.search("read w7 file", 50)


def test_search_with_room_for_all_follows_rank(model):
    index = HintIndex(catalog(200), model)
    found = [hit.id for hit in index.search("read the config file", 200)]
    assert found and found == [key for key in index.rank("read the config file") if key in found]


def test_allow_applies_before_the_limit(model):
    documents = {f"d{number}": "def read_config(): pass" for number in range(500)} | {
        "weak": "a b c read config"
    }
    index = HintIndex(documents, model)
    assert [hit.id for hit in index.search("read config", 1, allow={"weak", "unknown"})] == ["weak"]
    assert index.search("read config", allow=[]) == []
    assert index.rank("read config", allow=["weak"]) == ["weak"]
    assert index.search_many(["read", "config"], allow=iter(["d7"])) == [
        index.search(query, allow=["d7"]) for query in ("read", "config")
    ]


def test_a_declaration_is_found_among_many_mentions_of_its_name():
    callers = {f"c{number}": "def retry(): network_list(); network_list()" for number in range(300)}
    index = HintIndex(callers | {"it": "def network_list(host): " + "step(host); " * 60})
    assert index.search("networkList")[0].id == index.rank("networkList")[0] == "it"


def test_an_explanation_adds_up_to_the_score(model):
    index = HintIndex(CODE, model)
    hit = index.search("read the config")[0]
    explanation = index.explain("read the config", hit.id)
    assert explanation.score == hit.score == pytest.approx(sum(explanation.parts.values()))


def test_word_features_have_their_documented_values():
    names = [
        "coverage",
        "name_precision",
        "names_identifier",
        "leads_with_name",
        "word_pairs",
        "name_spelt_in_query",
    ]
    documents = {"a": "def load_big_file(): red fox", "b": "def other(): blue hen"}
    index = HintIndex(documents, ranker(**dict.fromkeys(names, 1)))
    for query, values in (
        ("fox hen", [0.5, 0, 0, 0, 0, 0]),
        ("load red fox", [1, 1 / 3, 0, 0, 0.5, 1 / 3]),
        ("loadBigFile", [1] * 6),
    ):
        assert list(index.explain(query, "a").parts.values()) == pytest.approx(values, abs=0.1)


def test_long_queries_and_documents_are_scored_whole(model):
    filler = " ".join(f"w{number}" for number in range(5000))
    index = HintIndex(CODE | {"long": f"{filler} " * 40 + "quarantine"}, model)
    assert index.search("quarantine")[0].id == index.search(filler)[0].id == "long"


def test_saving_and_pickling_keep_results_and_allow_updates(model, tmp_path):
    index = HintIndex(catalog(100) | {"odd\ud800": "lone \udc00", "empty": ""}, model)
    index.save(tmp_path / "index")
    for copy in (HintIndex.open(tmp_path / "index"), pickle.loads(pickle.dumps(index))):
        assert list(copy) == list(index)
        assert copy.search("read config") == index.search("read config")
        copy.add(CODE)
        copy.remove("d3")
        assert copy.search("smtp")[0].id == "mail" and "d3" not in copy


def test_an_empty_index_saves_and_opens(model, tmp_path):
    HintIndex({}, model).save(tmp_path / "index")
    index = HintIndex.open(tmp_path / "index")
    assert index.search("read") == []
    index.add(CODE)
    assert index.search("config")[0].id == "config"


def test_nothing_of_a_removed_document_is_saved(model, tmp_path):
    index = HintIndex(CODE | {"secret": "hunter2pass"}, model)
    index.remove("secret")
    index.save(tmp_path / "index")
    assert b"hunter2" not in (tmp_path / "index").read_bytes()


def test_opening_with_another_model_indexes_again(tmp_path):
    HintIndex(CODE, None).save(tmp_path / "index")
    assert HintIndex.open(tmp_path / "index", model="code").search("send") == HintIndex(CODE).search("send")


def test_a_saved_index_cannot_vouch_for_its_model(tmp_path):
    (tmp_path / "m.riido").write_bytes(container.pack("ranker", 1, ranker(bm25=1).to_map()))
    own = runtime.load(tmp_path / "m.riido", unverified=True)
    HintIndex(CODE, own).save(tmp_path / "index")
    with pytest.raises(runtime.TrustError, match="pass model="):
        HintIndex.open(tmp_path / "index")
    assert len(HintIndex.open(tmp_path / "index", model=own)) == len(CODE)


def test_a_damaged_saved_index_is_refused(tmp_path):
    HintIndex(CODE, None).save(tmp_path / "index")
    file = (tmp_path / "index").read_bytes()
    for place in range(0, len(file), 7):
        for damaged in (file[:place], file[:place] + bytes([file[place] ^ 4]) + file[place + 1 :]):
            (tmp_path / "index").write_bytes(damaged)
            with pytest.raises(runtime.FormatError, match="cannot open"):
                HintIndex.open(tmp_path / "index")


@pytest.mark.parametrize(
    "misuse",
    [
        lambda index: index.search(None),
        lambda index: index.search("a", -1),
        lambda index: index.search("a", 2.5),
        lambda index: index.search("a" * 100_001),
        lambda index: index.search("a", allow="config"),
        lambda index: index.search_many("a"),
        lambda index: index.explain("a", "absent"),
        lambda index: index.remove(["config", "absent"]),
        lambda index: index.add({"new": "text", "bad": None}),
        lambda index: index.add(["only text"]),
        lambda index: index.add(["ab"]),
        lambda index: index.add([{"name": "a", "body": "b"}]),
        lambda index: index.add([{"a", "b"}]),
        lambda index: index.add({"id": "a", "text": "b"}),
        lambda index: HintIndex({}, "absent"),
    ],
)
def test_misuse_is_refused_and_changes_nothing(misuse):
    index = HintIndex(CODE, None)
    with pytest.raises(runtime.RiidoError):
        misuse(index)
    assert list(index) == list(CODE)
