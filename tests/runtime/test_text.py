"""The normalising kernel against naive versions."""

import re
import unicodedata
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.lexicon.model import words_of
from runtime.text import normalise
from runtime.text.analysers import ANALYSERS
from runtime.text.folding import composed, is_unspaced
from runtime.text.tokens import plain_tokens, split_tokens

TEXT = st.text(st.sampled_from("aAbBsS1 _.İΣßǅé\u0301²字\ud800") | st.characters(), max_size=40)


def naive_plain(text):
    def in_token(character):
        return character.isalpha() or unicodedata.category(character) == "Nd"

    runs = ("".join(run) for inside, run in groupby(text, in_token) if inside)
    return " ".join(
        "".join("i" if letter == "İ" else letter.lower() for letter in run) for run in runs
    ).encode()


def naive_split(text):
    kinds = [None, *map(unicodedata.category, text), None]
    breaks = [
        kind == "Lu" and (before in ("Ll", "Nd") or (before, after) == ("Lu", "Ll"))
        for before, kind, after in zip(kinds, kinds[1:], kinds[2:], strict=False)
    ]
    return naive_plain("".join(" " * gap + character for gap, character in zip(breaks, text, strict=True)))


@given(TEXT)
def test_protocol_tokens_equal_naive_ones(text):
    assert plain_tokens(text) == naive_plain(text)
    assert split_tokens(text) == naive_split(text)


@given(TEXT)
def test_normalised_words_have_single_spaces_between_them(text):
    assert normalise(text) == b" ".join(normalise(text).split())


@given(TEXT)
def test_composed_and_decomposed_text_normalise_alike(text):
    assert normalise(unicodedata.normalize("NFD", text)) == normalise(text)


@given(TEXT)
def test_each_byte_knows_its_character(text):
    words, origins = plain_tokens.with_origins(text)
    letters = [origin for byte, origin in zip(words, origins, strict=True) if byte != ord(" ")]
    assert naive_plain("".join(text[origin] for origin in dict.fromkeys(letters))) == words.replace(b" ", b"")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("parseHTTPResponse", "parse http response"),
        ("parse_http_response", "parse http response"),
        ("userIDs SHA256Sum", "user ids sha256 sum"),
        ("Créé Maße Nœuds", "cree masse noeuds"),
        ("Ｆｕｌｌ ﬁle Zip™", "full file zip tm"),
        ("ｶﾞｲﾄﾞ", "ガ ガイ イ イド ド"),
        ("결제를 v2登录🚀", "결 결제 제 제를 를 v2 登 登录 录 🚀"),
        ("会、社 会\u200d社", "会 社 会 会社 社"),
        ("अंतर्राष्ट्रीयकरण", "अंतर्राष्ट्रीयकरण ष्ट्रीयकरण"),
        ("दिल", "दिल"),
        ("%$!", ""),
    ],
)
def test_normalise(text, words):
    assert normalise(text).decode() == words


UNSPACED_TEXT = st.text("会社수정ａaB1 、ก🚀", max_size=30)


@given(UNSPACED_TEXT)
def test_pairs_are_those_of_each_run(text):
    expected = []
    for word in words_of(text).decode().split():
        pairs = [word[place // 2 : (place + 3) // 2] for place in range(2 * len(word) - 1)]
        expected += pairs if is_unspaced(word[0]) else [word]
    assert normalise(text).decode().split() == expected
    words, origins = normalise.with_origins(text)
    assert all(
        text[origins[found.start()]] == found[0].decode()[0] for found in re.finditer(rb"\xe4[^ ]+", words)
    )


@given(UNSPACED_TEXT)
def test_the_first_analyser_reads_unspaced_characters_alone(text):
    words = normalise(text).decode().split()
    assert ANALYSERS[1].normalise(text).decode().split() == [
        word for word in words if word.isascii() or len(word) == 1
    ]


@given(st.text("aAbs1 _", max_size=80) | st.just("a" * 50 + " é"))
def test_every_analyser_reads_english_alike(text):
    assert len({analyser.normalise(text) for analyser in ANALYSERS.values()}) == 1


@given(TEXT)
def test_composing_is_nfc(text):
    assert composed(text) == unicodedata.normalize("NFC", text)


def test_a_long_run_of_marks_is_composed_in_parts():
    marks = "\u0301\u0316" * 500_000  # sorted as one run, these would take an hour
    assert normalise(f"e{marks} x") == b"e x"
