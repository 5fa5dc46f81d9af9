"""Git's wildcard patterns as regular expressions.

pathspec lets a pattern match everything below a folder too, which departs from Git where rules are negated.
"""

import re

_TOKEN = re.compile(r"\\.|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]])*\]|.", re.DOTALL)
_SET_MEMBER = re.compile(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_NAMED_SETS = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_ANY_DEPTH = ["*", "*"]
_NOTHING = "(?!)"


def translate(pattern: str) -> str:
    """An expression, without groups, for the paths that a slash-separated pattern matches."""
    segments: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern):
        if token == "/":
            segments.append([])
        else:
            segments[-1].append(token)
    *folders, name = segments
    start = "".join("(?:[^/]+/)*" if folder == _ANY_DEPTH else _segment(folder) + "/" for folder in folders)
    return start + ("[^/]+(?:/[^/]+)*" if name == _ANY_DEPTH else _segment(name))


def _segment(tokens: list[str]) -> str:
    runs = [""]
    for token in tokens:
        if token == "*":
            runs.append("")
        else:
            runs[-1] += _single_character(token)
    if len(runs) == 1:
        return runs[0]
    # Each inner run takes its earliest place for good, so that many stars cannot cause backtracking.
    inner = "".join(f"(?>[^/]*?{run})" for run in runs[1:-1])
    return f"{runs[0] or '(?=[^/])'}{inner}[^/]*{runs[-1]}"


def _single_character(token: str) -> str:
    if token == "?":
        return "[^/]"
    if token in ("[", "\\"):  # Git lets an unfinished set or escape match nothing.
        return _NOTHING
    if not token.startswith("["):
        return re.escape(token[-1])
    negated = token[1] in "!^"
    members = "".join(_member(*found) for found in _SET_MEMBER.findall(token[1 + negated : -1]))
    return f"(?!/)[{'^' * negated}{members}]" if members else _NOTHING


def _member(name: str, first: str, last: str) -> str:
    if name:
        return _NAMED_SETS.get(name, "")
    return f"{re.escape(first)}-{re.escape(last)}" if first < last else re.escape(first)
