"""Keyboard layouts, pinyin and the forms of Han characters."""

import pytest

from runtime.text.han import pinyin, simplified
from runtime.text.layouts import other_layouts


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
    ],
)
def test_other_layouts(typed, meant):
    assert meant in other_layouts(typed)


@pytest.mark.parametrize("query", ["", "123", "設定", "\u11eb"])
def test_keys_that_every_layout_shares_give_nothing(query):
    assert other_layouts(query) == []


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
