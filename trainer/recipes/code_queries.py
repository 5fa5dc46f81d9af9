"""Doc sentences, reworded as people type them into a search box.

The added words say nothing about the answer, which is how training learns that they are light.
"""

import random
import re

from trainer.recipes.code_sources import SourcedPair

MAX_WORDS = 12
# Each choice is listed with its weight.
OPENINGS = {
    "": 14,
    "how to": 8,
    "how do i": 2,
    "how do you": 1,
    "how can i": 1,
    "how would i": 1,
    "is there a way to": 1,
    "is it possible to": 1,
    "what is the best way to": 1,
    "what is the most efficient way to": 1,
    "fastest way to": 0.5,
    "easiest way to": 0.5,
    "elegant way to": 0.5,
    "trying to": 0.5,
    "i want to": 0.5,
    "code to": 1,
    "function to": 1,
    "where do we": 1,
    "example of": 0.5,
}
FRAMES = {
    "{task}": 4,
    "{tool} {task}": 4,
    "{task} {tool}": 2,
    "{task} in {tool}": 3,
    "{task} using {tool}": 1,
    "{task} with {tool}": 1,
}
ARTICLES = {"the": 2, "a": 2, "my": 1, "": 1}
GETTING = {"get": 2, "find": 1, "return": 1}
SPOKEN_NAMES = {
    "go": {"go": 1, "golang": 1},
    "python": {"python": 9, "python 3": 1},
    "cpp": {"c++": 2, "cpp": 1},
    "csharp": {"c#": 3, "csharp": 1},
}
# Pairs of these kinds show a library in use, which a question would name.
LIBRARY_KINDS = ("usage", "example", "heading", "signature")
_THIRD_PERSON = ((r"(?<=..)ies$", "y"), (r"(?<=ss|sh|ch)es$", ""), (r"(?<=..[^su])s$", ""))


def without_name(sentence: str, name: str) -> str:
    """A Go-style comment without the function's name at its start."""
    first, _, rest = sentence.partition(" ")
    return rest if first == name and rest.strip() else sentence


def as_search(sentence: str, pair: SourcedPair, generator: random.Random) -> str:
    """`Returns the given file's size` may become `how to get a file's size in python`."""

    def pick(choices: dict[str, float] | dict[str, int]) -> str:
        return generator.choices(list(choices), list(choices.values()))[0]

    verb, *rest = sentence.lower().split()[:MAX_WORDS]
    for ending, plain in _THIRD_PERSON:
        verb = re.sub(ending, plain, verb)
    task = " ".join([pick(GETTING) if verb == "return" else verb, *rest])
    task = re.sub(r"^\w+ (true if|whether)", "check if", task)
    task = re.sub(r"\b(given|specified|provided) ", "", task)
    task = re.sub(r"\b(this|the)\b", lambda _: pick(ARTICLES), task)
    tool = pick(SPOKEN_NAMES.get(pair.language, {pair.language: 1}))
    if pair.kind in LIBRARY_KINDS and generator.random() < 0.5:
        tool = _library(pair.package) or tool
    return " ".join(pick(FRAMES).format(task=f"{pick(OPENINGS)} {task}", tool=tool).split())


def _library(package: str) -> str:
    """`pandas` for `debian:python-pandas-doc`, and nothing for a language's own library."""
    name = re.sub(r"^\w+:(python3?-)?|-doc$", "", package)
    return "" if re.search(r"python3|-src$", name) else name
