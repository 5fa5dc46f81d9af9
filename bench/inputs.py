"""Inputs of any size and script, which nothing was tuned on: pieces of Python's own library."""

import ast
import random
import re
import string
import sysconfig
import warnings
from contextlib import suppress
from functools import cache
from itertools import cycle, islice
from pathlib import Path

SIZES = (10, 5_000, 50_000)
SCRIPTS = {
    "Latin": {},
    "Cyrillic": str.maketrans(string.ascii_letters, "абвгдежзиклмнопрстуфхцчшщэАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЭ"),
}


@cache
def _library() -> list[str]:
    root = Path(sysconfig.get_path("stdlib"))
    paths = [path for path in sorted(root.rglob("*.py")) if "site-packages" not in path.parts]
    pieces = [piece for path in paths for piece in re.split(r"\n\s*(?=def )", path.read_text("latin-1"))[1:]]
    random.Random(0).shuffle(pieces)
    return [piece[:3000] for piece in pieces]


def written_in(script: str, text: str) -> str:
    if script == "Han":  # two characters for each word, and no spaces
        return re.sub(r"[A-Za-z]+ ?", lambda word: _han(word[0].strip().lower()), text)
    return text.translate(SCRIPTS[script])


@cache
def _han(word: str) -> str:
    draw = random.Random(word)
    return "".join(chr(0x4E00 + int(draw.paretovariate(0.4)) % 3000) for _ in range(2))


def functions(count: int, script: str = "Latin") -> list[str]:
    return [written_in(script, text) for text in islice(cycle(_library()), count)]


def valid_functions(count: int) -> list[str]:
    """Those that are Python by themselves, for a source tree."""
    return list(islice(cycle(filter(_is_python, _library())), count))


def _is_python(text: str) -> bool:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return bool(ast.parse(text))
    return False


def labels(count: int, script: str = "Latin") -> list[str]:
    """The functions' names, as words."""
    names = dict.fromkeys(" ".join(re.findall("[a-z]+", text.partition("(")[0])[1:]) for text in _library())
    numbered = (f"{name} {turn or ''}".strip() for turn in range(100) for name in names if name)
    return [written_in(script, name) for name in islice(numbered, count)]


def questions(texts: list[str], count: int, words: int) -> list[str]:
    """Words drawn from one text each, or from several where one is too short."""
    draw, found = random.Random(1), []
    for _ in range(count):
        pool: list[str] = []
        while len(pool) < words:
            pool += re.findall(r"[^\W\d_]{2,12}", draw.choice(texts))
        found.append(" ".join(draw.sample(pool, words)))
    return found
