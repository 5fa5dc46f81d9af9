import json
import math
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime

THINGS = ["router", "printer", "camera", "laptop", "phone", "watch", "speaker", "monitor"]
LOG = {
    "how to reset password": 90,
    "how to rename a file": 40,
    "how to read": 20,
    "iPhone Case": 30,
    "iphone case": 10,
    "서울 날씨": 12,
    "서울 맛집": 8,
    "비밀번호 확인": 7,
    "Galaxy 값 싸게": 7,
    **{f"{verb} {thing} battery": 6 for verb in ("buy", "replace", "test") for thing in THINGS},
}
NOT_KOREAN = st.characters(codec="utf-8").filter(lambda letter: "HANGUL" not in unicodedata.name(letter, ""))


@pytest.fixture(scope="module")
def lm(train_ngram):
    return train_ngram("".join(f"{query}\n" * count for query, count in LOG.items()), log=True, users=False)


def texts(completions):
    return [completion.text for completion in completions]


def test_popular_queries_come_first(lm):
    assert texts(lm.complete("how to re", 3)) == [
        "how to reset password",
        "how to rename a file",
        "how to read",
    ]
    assert texts(lm.complete("", 1)) == ["how to reset password"]
    assert texts(lm.complete("서", 2)) == ["서울 날씨", "서울 맛집"]


@pytest.mark.parametrize(
    ("query", "screens"),
    [
        (
            "비밀번호 확인",
            "ㅂ|비|빔|비미|비밀|비밃|비밀버|비밀번|비밀벊|비밀번호 ㅎ|비밀번호 호|비밀번호 화|비밀번호 확ㅇ",
        ),
        ("Galaxy 값 싸게", "Galaxy ㄱ|Galaxy 가|Galaxy 갑|Galaxy 값 ㅆ|Galaxy 값 싹|Galaxy 값 싸게"),
    ],
)
def test_korean_is_completed_at_every_key(lm, query, screens):
    assert {lm.complete(screen)[0].text for screen in screens.split("|")} == {query}


def test_a_half_typed_syllable_gives_the_most_searched_first(lm):
    assert lm.complete("서울 ㅁ") == [("서울 맛집", 0)]
    assert texts(found := lm.complete("성")) == ["서울 날씨", "서울 맛집"]
    assert sum(math.exp(score) for _, score in found) == pytest.approx(1)
    assert texts(lm.complete(unicodedata.normalize("NFD", "서우"), 1)) == ["서울 날씨"]
    assert not {"서울 날씨", "서울 맛집"} & set(texts(lm.complete("석")))


def test_unseen_queries_are_completed(lm):
    assert lm.complete("recycle cam")[0].text == "recycle camera battery"


def test_made_up_completions_add_whole_words_once_each(lm):
    known = {word for query in LOG for word in query.lower().split()}
    for prefix in ("old ba", "battery for ca", "phone ", "lost pho"):
        for text in texts(lm.complete(prefix)):
            words = text.split(" ")
            assert len(set(words)) == len(words) and known >= set(words) - set(prefix.split())


def test_the_prefix_stays_as_typed_and_the_rest_as_most_often_spelt(lm):
    assert lm.complete("IP")[0].text == "IPhone Case"
    assert lm.complete(" How  to ")[0].text == " How  to reset password"


@given(st.text("abehortw 서울\n", max_size=6) | st.text(NOT_KOREAN, max_size=4), st.integers(0, 12))
def test_completions_are_distinct_sorted_valid_and_share_one_unit(lm, prefix, limit):
    found = lm.complete(prefix, limit)
    scores = [completion.log_probability for completion in found]
    assert len(set(texts(found))) == len(found) <= limit
    assert scores == sorted(scores, reverse=True) and sum(map(math.exp, scores)) <= 1 + 1e-6
    assert all(text.startswith(prefix) and text[len(prefix) :].isprintable() for text in texts(found))


def test_a_completion_s_probability_is_its_query_s_given_the_prefix(lm):
    gaps = [lm.log_probability(text) - given for text, given in lm.complete("replace ", 12)]
    assert len(gaps) == 12 and max(gaps) == pytest.approx(min(gaps), abs=1e-4)


def test_a_query_s_probability_follows_its_count(lm):
    assert math.exp(lm.log_probability("How to  reset password ")) == pytest.approx(
        90 / sum(LOG.values()), rel=0.1
    )
    ranked = ["how to read", "buy phone battery", "buy phone", "qzx" * 500]
    assert sorted(ranked, key=lm.log_probability, reverse=True) == ranked


@pytest.mark.parametrize(
    ("prefix", "limit"), [(b"how", 1), ("how", -1), ("how", 1.5), ("how", 10**9), ("\ud800", 1)]
)
def test_bad_arguments_are_refused(lm, prefix, limit):
    with pytest.raises(runtime.InputError):
        lm.complete(prefix, limit)


def test_a_text_model_says_how_to_get_completions(model):
    with pytest.raises(runtime.InputError, match="--log"):
        model.complete("the")


def test_the_complete_command(lm, run):
    flags = ["--model", lm.source, "--unverified"]
    listed = json.loads(run("riido", "complete", "how to re", *flags, "--json").stdout)
    assert listed == [completion._asdict() for completion in lm.complete("how to re")]
    assert run("riido", "complete", "how to re", *flags, "--limit", 1).stdout.endswith(
        "%  how to reset password\n"
    )


def test_the_score_command(model, run, prose, tmp_path):
    text = prose(3000, seed=1) + b" the licnese\x1b shall"
    (tmp_path / "a.txt").write_bytes(text)
    flags = ["--model", model.source, "--unverified"]
    result = json.loads(run("riido", "score", tmp_path / "a.txt", *flags, "--adapt", "--json").stdout)
    assert result["bits_per_byte"] == model.bits_per_byte(text, adapt=True)
    shown = run("riido", "score", *flags, "--odd", 1, stdin=text.decode()).stdout
    assert f"{model.bits_per_byte(text):.3f} bits per byte" in shown and "licnese" in shown
