"""The normalising kernel against naive versions."""

import unicodedata
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.text import normalise
from runtime.text.folding import composed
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
        ("ｶﾞｲﾄﾞ", "ガ イ ド"),
        ("결제를 v2登录🚀", "결 제 를 v2 登 录 🚀"),
        ("दिल", "दिल"),
        ("%$!", ""),
    ],
)
def test_normalise(text, words):
    assert normalise(text).decode() == words


@given(TEXT)
def test_composing_is_nfc(text):
    assert composed(text) == unicodedata.normalize("NFC", text)


def test_a_long_run_of_marks_is_composed_in_parts():
    marks = "\u0301\u0316" * 500_000  # sorted as one run, these would take an hour
    assert normalise(f"e{marks} x") == b"e x"
