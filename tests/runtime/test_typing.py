"""Keyboard layouts, pinyin and the forms of Han characters."""

import pytest

from runtime.text.han import pinyin, simplified
from runtime.text.layouts import as_latin, in_scripts, likely_words

EVERY_SCRIPT = -1


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("еукьштфд", "terminal"),
        ("yfcnhjqrb", "настройки"),
        ("<tpjgfcyjcnm", "Безопасность"),
        ("tjfwjd", "ㅅㅓㄹㅈㅓㅇ"),
        ("RMxk", "ㄲㅡㅌㅏ"),
        ("ㅅㄷ그ㅑㅜ미", "terminal"),
        ("쟈ㅜ앶", "window"),
        ("뫠 ㅄ", "aho qt"),
        ("בשךקמגשר", "calendar"),
        ("ؤشمثىيشق", "calendar"),
        ("لاخخن", "book"),
        ("ψαλενδαρ", "calendar"),
        ("іуеештпі", "settings"),
        ("แฟสำืกฟพ", "calendar"),
        ("akuo", "שלום"),
        ("tenpura", "てんぷら"),
        ("tempura", "てんぷら"),
        ("konnichiwa", "こんにちわ"),
        ("shashin kitt", "しゃしん きっ"),
        ("syasin", "しゃしん"),
        ("fairu", "ふぁいる"),
    ],
)
def test_other_layouts(typed, meant):
    assert meant in (in_scripts(typed, EVERY_SCRIPT) if typed.isascii() else as_latin(typed))


@pytest.mark.parametrize("query", ["", "設定", "\u11eb"])
def test_keys_that_every_layout_shares_give_nothing(query):
    assert as_latin(query) == []


@pytest.mark.parametrize(
    ("keys", "words"), [("vmfhvlf", ["프로필"]), ("ghjabkm", ["профиль"]), ("sdfgsdfg 12", [])]
)
def test_keys_are_likely_words_only_if_they_have_a_languages_shape(keys, words):
    assert set(words) <= set(likely_words(keys)) and bool(words) == bool(likely_words(keys))


def test_simplified():
    assert "".join(map(simplified, "網絡連線, 检索と検索 あ")) == "网络连线, 检索と检索 あ"


@pytest.mark.parametrize(
    ("text", "syllables"),
    [
        ("设置", "she zhi"),
        ("银行 行走", "yin hang  xing zou"),
        ("音樂", "yin yue"),
        ("重置", "chong zhi"),
        ("绿a", "lv "),
    ],
)
def test_pinyin(text, syllables):
    assert pinyin(text) == syllables.split(" ")
