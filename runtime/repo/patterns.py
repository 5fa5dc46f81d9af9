"""Translates the lines of an ignore file, as gitignore(5) defines them, to regular expressions.

Each wildcard but the last takes the earliest place where what follows it fits, and never gives that up.
No match is lost that way, and no pattern takes the exponential time that it can in Git or in pathspec.
"""

import re
from typing import NamedTuple

_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_TOKEN = re.compile(r"\\.|\*+|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]])*+\]|.")
_MEMBER = re.compile(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?")


class Pattern(NamedTuple):
    """:ivar regex: matches a whole path, with a slash after it."""

    regex: re.Pattern[str]
    ignores: bool
    needs_folder: bool


def compile_line(line: str, *, ignore_case: bool = False) -> Pattern | None:
    """None for a blank line, a comment, or a malformed pattern, which matches nothing in Git either."""
    tokens = _TOKEN.findall(line.removeprefix("!"))
    while tokens[-1:] == [" "]:
        tokens.pop()
    if needs_folder := tokens[-1:] == ["/"]:
        tokens.pop()
    if not tokens or line.startswith("#") or "[" in tokens or "\\" in tokens:
        return None
    names: list[list[str]] = [[]]
    for token in tokens:
        if token in ("/", r"\/"):
            names.append([])
        else:
            names[-1].append(token)
    if len(names) == 1:
        names.insert(0, ["**"])
    elif not names[0]:
        del names[0]
    if _is_any_depth(names[-1]):
        names.append(["*"])
    parts = [None if _is_any_depth(name) else _name(name) for name in names]
    regex = re.compile(_joined(parts, "(?:[^/]++/)*"), re.IGNORECASE if ignore_case else 0)
    return Pattern(regex, not line.startswith("!"), needs_folder)


def _is_any_depth(name: list[str]) -> bool:
    return len(name) == 1 and name[0].startswith("**")


def _name(tokens: list[str]) -> str:
    parts = [None if token[0] == "*" else _character(token) for token in tokens]
    return f"(?>{_joined(parts, '[^/]*')}/)"


def _joined(parts: list[str | None], wildcard: str) -> str:
    """The parts in order, with the wildcard for each None."""
    first, *others = "".join("\n" if part is None else part for part in parts).split("\n")
    middle = "".join(f"(?>{wildcard}?{run})" for run in others[:-1])
    return first + middle + (wildcard + others[-1] if others else "")


def _character(token: str) -> str:
    if token[0] != "[":
        return "[^/]" if token == "?" else re.escape(token[-1])
    is_negated = token[1] in "!^"
    members = "".join(
        _CLASSES.get(named, "") if named else f"{re.escape(low)}-{re.escape(max(low, high))}"
        for named, low, high in _MEMBER.findall(token[1 + is_negated : -1])
    )
    return f"(?!/)[{'^' * is_negated}/{members}]"
