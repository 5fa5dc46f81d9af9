"""Git's ignore rules, as they stand in one folder of a tree."""

import os
import re
from itertools import pairwise

from runtime.repo import globs

_RULE = re.compile(r"(?!#)(?P<negated>!?+)(?P<pattern>(?:\\.|[^\\])+?)(?P<folders_only>/?) *")


class _Patterns:
    """Numbered patterns in one expression, which is many times quicker than trying each."""

    def __init__(self, rules: dict[int, re.Match[str]]) -> None:
        self._numbers = sorted(rules, reverse=True)
        expressions = [
            globs.translate(rule["pattern"].removeprefix("/")) + ("/" if rule["folders_only"] else "/?")
            for rule in map(rules.__getitem__, self._numbers)
        ]
        self._match = re.compile("|".join(rf"{expression}\Z()" for expression in expressions)).match

    def last_match(self, text: str) -> int:
        """The highest number of a pattern that matches, or -1."""
        found = self._match(text)
        return self._numbers[found.lastindex - 1] if found and found.lastindex else -1


class IgnoreRules:
    """The rules of one ignore file, which override those of the files further out."""

    def __init__(self, folder: str, lines: list[str], outer: "IgnoreRules | None") -> None:
        self._rules = [rule for line in lines if line.strip(" ") and (rule := _RULE.fullmatch(line))]
        numbered = list(enumerate(self._rules))
        self._names = _Patterns({number: rule for number, rule in numbered if "/" not in rule["pattern"]})
        self._paths = _Patterns({number: rule for number, rule in numbered if "/" in rule["pattern"]})
        self._prefix_length = len(os.path.join(folder, ""))
        self._outer = outer

    def ignores(self, path: str, is_folder: bool) -> bool:
        """Whether Git would ignore this absolute path, given that it enters the parent folder."""
        relative, slash = path[self._prefix_length :].replace(os.sep, "/"), "/" * is_folder
        name = relative.rpartition("/")[2]
        last = max(self._names.last_match(name + slash), self._paths.last_match(relative + slash))
        if last >= 0:
            return not self._rules[last]["negated"]
        return self._outer is not None and self._outer.ignores(path, is_folder)


def with_file(rules: IgnoreRules | None, folder: str, file: str) -> IgnoreRules | None:
    """Add the rules in `file`, if there is one, which apply to everything under `folder`."""
    if not os.path.isfile(file):
        return rules
    with open(file, encoding="utf-8-sig", errors="surrogateescape") as stream:
        return IgnoreRules(folder, stream.read().split("\n"), rules)


def inherited_by(folder: str) -> IgnoreRules | None:
    """The rules that reach `folder` from the user's settings and the rest of its Git work tree."""
    lineage = [folder]
    while not os.path.exists(os.path.join(lineage[0], ".git")):
        parent = os.path.dirname(lineage[0])
        if parent == lineage[0]:
            return None
        lineage.insert(0, parent)
    top = lineage[0]
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    rules = with_file(None, top, os.path.join(settings, "git", "ignore"))
    rules = with_file(rules, top, os.path.join(top, ".git", "info", "exclude"))
    for parent, child in pairwise(lineage):
        rules = with_file(rules, parent, os.path.join(parent, ".gitignore"))
        if rules and rules.ignores(child, is_folder=True):
            # The user asked for an ignored folder by name, so it counts as a tree of its own.
            rules = None
    return rules
