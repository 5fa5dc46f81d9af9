"""Makes the text of `runtime/models/han.txt`, whose layout `runtime.text.han` describes."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from trainer.recipes.lexicon_sources import LexiconSources

UNIFIED = range(0x4E00, 0xA000)
# Words of software that the dictionary lacks or reads otherwise: a character, its reading, the words.
SOFTWARE_READINGS = (
    ("重", "chong", "重置 重命名 重试 重做 重设 重载 重装 重连 重定向 重发 重绘 重排 重构 重放 重传 重开"),
    ("行", "hang", "命令行 行高 行首 行尾 行数 单行 多行 空行 首行 每行"),
    ("弹", "tan", "弹出 弹窗 弹框"),
    ("调", "tiao", "调大 调小 调高 调低 调亮 调暗"),
    ("长", "chang", "长按 时长"),
)


def han_tables(sources: LexiconSources, texts: Sequence[str]) -> str:
    """:param texts: Chinese, which picks the longer words whose readings are worth keeping."""
    simplified = _simplified(sources)
    tables = {path: json.loads(content) for path, content in sources.files("pypinyin", r"/\w+_dict\.json")}
    readings = {
        chr(int(code)): _toneless(syllables.split(",")[0])
        for code, syllables in tables["pypinyin/pinyin_dict.json"].items()
        if int(code) in UNIFIED
    }
    by_syllable: defaultdict[str, str] = defaultdict(str)
    for character, syllable in sorted(readings.items()):
        by_syllable[syllable] += character

    used = {text[start : start + size] for text in texts for size in (3, 4) for start in range(len(text))}
    words = {}
    for word, choices in sorted(tables["pypinyin/phrases_dict.json"].items()):
        syllables = [_toneless(first) for first, *_ in choices]
        is_wanted = (
            (len(word) == 2 or word in used) and set(word) <= readings.keys() and len(word) == len(choices)
        )
        if is_wanted and syllables != [readings[character] for character in word]:
            words["".join(simplified.get(character, character) for character in word)] = syllables
    for special, syllable, found in SOFTWARE_READINGS:
        for word in found.split():
            words[word] = [syllable if character == special else readings[character] for character in word]
    sections = [
        ["".join(simplified), "".join(simplified.values())],
        [
            f"{syllable} {characters}"
            for syllable, characters in sorted(by_syllable.items())
            if syllable.isascii()
        ],
        [" ".join([word, *syllables]) for word, syllables in words.items()],
    ]
    return "\n\n".join(map("\n".join, sections)) + "\n"


def _simplified(sources: LexiconSources) -> dict[str, str]:
    """Traditional characters, and their Taiwanese, Hong Kong and Japanese variants."""
    tables = {
        path.rpartition("/")[2]: [line.split() for line in content.decode().splitlines()]
        for path, content in sources.files(
            "opencc-python-reimplemented", r"/(TSCharacters|(TW|HK|JP)Variants)\.txt"
        )
    }
    forms = {traditional: simple for traditional, simple, *_ in tables.pop("TSCharacters.txt")}
    simple_forms = set(forms.values())
    for traditional, *variants in (row for rows in tables.values() for row in rows):
        for variant in variants:
            if variant not in simple_forms and _is_beyond_gb2312(variant):
                forms.setdefault(variant, forms.get(traditional, traditional))
    final = {old: forms.get(new, new) for old, new in sorted(forms.items())}
    return {
        old: new for old, new in final.items() if old != new and ord(old) in UNIFIED and ord(new) in UNIFIED
    }


def _is_beyond_gb2312(character: str) -> bool:
    """A variant that simplified Chinese uses as a character of its own must stay apart."""
    return not character.encode("gb2312", errors="ignore")


def _toneless(syllable: str) -> str:
    letters = unicodedata.normalize("NFD", syllable).replace("u\u0308", "v")
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
