"""An app's message and its English as people read them, without the syntax of plurals and shortcut keys."""

import re
from contextlib import suppress
from typing import Any

from pyicumessageformat import Parser  # type: ignore[import-untyped]

MAX_ICU_CHARACTERS = 20_000
_ICU_CHOICE = re.compile(r"\{\s*\w+\s*,\s*(plural|select|selectordinal)\s*,")
_PARSER = Parser({"require_other": False})
_MARKED_WORD = re.compile(r"(?<![\w~])([^\W\d_]+)[_~]([^\W\d_]+)(?![\w~])")

Nodes = list[str | dict[str, Any]]


def wordings(text: str, english: str) -> list[tuple[str, str]]:
    """One pair for each case, such as `one` or `female`, of an ICU plural or select on either side."""
    ours, theirs = _parsed(text), _parsed(english)
    cases = dict.fromkeys([*_cases(ours), *_cases(theirs)] or ["other"])
    return list(dict.fromkeys((_worded(ours, case), _worded(theirs, case)) for case in cases))


def without_mnemonics(text: str, english: str) -> tuple[str, str]:
    """GTK marks a shortcut's letter as in `Pr_eferences`. A word that both sides share is an identifier."""

    def joined(message: str, other: str) -> str:
        marked = [word for word in _MARKED_WORD.finditer(message) if word[0] not in other]
        return message.replace(marked[0][0], marked[0][1] + marked[0][2]) if len(marked) == 1 else message

    return joined(text, english), joined(english, text)


def _parsed(message: str) -> Nodes:
    if len(message) <= MAX_ICU_CHARACTERS and _ICU_CHOICE.search(message):
        # An apostrophe is text to Flutter, as in `l'{item}`, but to ICU it quotes a brace.
        for reading in (message.replace("'", "''"), message):
            with suppress(SyntaxError, ValueError):  # the second for an offset that is no number
                return list(_PARSER.parse(reading))
    return [message]


def _cases(nodes: Nodes) -> list[str]:
    options = [item for node in nodes if isinstance(node, dict) for item in node.get("options", {}).items()]
    return [case for name, branch in options for case in (name, *_cases(branch))]


def _worded(nodes: Nodes, case: str) -> str:
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(node)
        elif options := node.get("options"):
            # A choice within one of this one's branches may be what has the case.
            holding = [name for name, branch in options.items() if case in _cases(branch)]
            same = {"=1": "one", "one": "=1"}.get(case)
            nested = ["other"] if "other" in holding else holding
            name = next(name for name in (case, same, *nested, "other", *options) if name in options)
            parts.append(_worded(options[name], case))
        else:
            parts.append("{}")
    return "".join(parts)
