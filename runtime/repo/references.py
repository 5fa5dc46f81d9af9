"""Every line that holds a name, with what the name does there."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from formats.errors import InputError, brief
from runtime.repo.declarations import VALUE_KINDS
from runtime.repo.entries import KINDS, SourceFile, full_name
from runtime.repo.languages import is_outlined, language_named
from runtime.repo.lines_kernel import lines_holding
from runtime.repo.roles import CONTEXT_BYTES, ROLES, RoleReader
from runtime.repo.scanning import files_holding
from runtime.repo.tree import Tree
from runtime.search.names import declared_kind, identifier_keys, is_compound
from runtime.search.query import MAX_NAME_CHARACTERS, STOP_WORDS, Name, ParsedQuery, name_in, names_in

MAX_QUESTION_WORDS = 10
RECEIVER_BYTES = 100
# How a line agrees with the class of `Class.method`.
AGREES, MAY_AGREE, UNRELATED = range(3)

_CODE_KINDS = (KINDS["source"], KINDS["example"], KINDS["test"])  # even in an unknown language
# `re` compiles these when they are first used.
_TYPE_FOLLOWS = rb"\b(\w++)(?: *+:?= *+(?:new |&)?|: *+&?(?:mut )?| \*?)(?:\w++\.)?\Z"
_TYPE_PRECEDES = rb"\A[ *&]++\$?(\w++)"
_RECEIVER = rb"\b(\w++)(?:\([^()]*+\))?[?!]?(?:\.|::?|->|#)\Z"
_USE = r"call(?:s|ed|ers?|ing|sites?)?|us(?:es?|ed|ers|ing|ages?)|ref(?:s|erenc\w+)|invo[kc]\w+|occurrences"
_ASKING = """all any anything anywhere by class code every find from function functions get gets list me
    method methods place places show site sites who"""


class Reference(NamedTuple):
    """A line that holds a name.

    :ivar role: "definition", "call", "import", "use", or "text" for a comment, string or manual.
    :ivar container: the function, type or section around it, as `BulkDeleteView.post`.
    """

    path: str
    line: int
    text: str
    role: str
    container: str


def checked_names(text: object) -> list[Name]:
    """What is in no language's notation for a name, such as `--dry-run`, is looked for as it stands."""
    if (
        not isinstance(text, str)
        or not text.strip()
        or len(text) > MAX_NAME_CHARACTERS
        or "\n" in text.strip()
    ):
        raise InputError(f"the name is {brief(text)}; expected one such as enqueue_event or Ledger.post")
    query = ParsedQuery(text, None)
    names = [] if query.text.startswith(('"', "'")) else names_in(query.bare)
    return names or [Name(query.bare, [], query.bare, [])]


def name_asked_about(question: str) -> Name | None:
    """If all that a question asks is where one name is used: "who calls `f`", "usages of Ledger"."""
    if question.count(" ") >= MAX_QUESTION_WORDS or not re.search(rf"(?i)\b(?:{_USE})\b", question):
        return None
    words, plain = [word.strip("`'\"?,") for word in question.split()], STOP_WORDS.union(_ASKING.split())
    others = [word for word in words if word.lower() not in plain and not re.fullmatch(_USE, word.lower())]
    if len(others) != 1 or not (name := name_in(others[0].removesuffix("."))):
        return None
    after = " ".join(words[words.index(others[0]) + 1 :]).lower()
    if re.fullmatch(r"(?:call|use|invoke)s?", after) and words[0] != others[0]:  # what it calls itself
        return None
    # "How is caching used" is about a topic.
    is_code = is_compound(name.text) or not others[0].islower() or not others[0].isalpha()
    return name if is_code or re.search(rf"`{name.text}`|(?i:call|invo[kc])", question) else None


def ranked(tree: Tree, names: list[Name]) -> list[Reference]:
    best: dict[tuple[str, int], tuple[tuple[int, int, bool], Reference]] = {}
    for name in names:
        for file in files_holding(tree, name.text):
            is_source = tree.is_source(file)
            source = SourceFile(tree.root, tree.files.records[file])
            for agreement, reference in _FileReferences(source, name):
                grade = agreement, _rank(reference.role, is_source), not is_source
                best[reference[:2]] = min((grade, reference), best.get(reference[:2], (grade, reference)))
    return [reference for _, reference in sorted(best.values())]


def _rank(role: str, is_source: bool) -> int:
    """Definitions, calls in source code, the rest of source code, other code, and text."""
    if role in ("definition", "text"):
        return 0 if role == "definition" else 4
    return 3 if not is_source else 1 if role == "call" else 2


class _FileReferences:
    """Yields each line of one file that holds a name, after how it agrees with the name's qualifier."""

    def __init__(self, file: SourceFile, name: Name) -> None:
        self._file, self._source, self._name = file, file.source, name
        self._word = name.text.encode(errors="replace")
        self._owner = name.qualifiers[-1] if name.qualifiers else ""
        self._reader = RoleReader(self._source, file.entry.language)
        language = language_named(file.entry.language)
        self._is_prose = language.content == "docs" if language else file.entry.kind not in _CODE_KINDS
        self._around: list[tuple[int, str]] = []  # the last line and full name of each open declaration
        self._passed = 0  # declarations

    def __iter__(self) -> Iterator[tuple[int, Reference]]:
        path = self._file.entry.path
        for line, start, end, mentions in lines_holding(self._source, self._word):
            container, is_declared = self._container(line)
            if is_declared or self._is_prose:
                role = "definition" if is_declared else "text"
            else:
                role = min(map(self._role, mentions), key=ROLES.index)
            text = self._source[start:end].decode(errors="replace")
            agreements = (self._agreement(one, role, container) for one in mentions)
            yield min(agreements) if self._owner else AGREES, Reference(path, line, text, role, container)

    def _container(self, line: int) -> tuple[str, bool]:
        """What is around a line, and whether the line declares the name. Lines are asked about in order."""
        rows, declared_in = self._file.declarations, None
        stop = bisect_right(rows, line, self._passed, key=itemgetter(3))
        for name, kind, container, first, last in rows[self._passed : stop]:
            if first == line and name == self._name.text and kind not in ("section", "extension"):
                declared_in = container
            if last >= line and name and (first < last or kind not in VALUE_KINDS):
                self._around.append((last, full_name(container, name)))
        self._passed = stop
        while self._around and self._around[-1][0] < line:
            self._around.pop()
        if declared_in is not None:
            return declared_in, True
        return self._around[-1][1] if self._around else "", False

    def _role(self, start: int) -> str:
        end = start + len(self._word)
        role = self._reader.role(start, end, self._outside(start))
        if role in ("call", "use") and not is_outlined(self._file.entry.language):
            before = self._source[max(start - CONTEXT_BYTES, 0) : start].decode(errors="replace")
            text = before + self._source[start : end + CONTEXT_BYTES].decode(errors="replace")
            kind = declared_kind(text, len(before), len(before) + len(self._name.text))
            return "definition" if kind in ("function", "constant") else role
        return role

    @cached_property
    def _heads(self) -> list[int]:
        """Where passages start with a declaration, and so in no comment or string."""
        heads = {declaration: start for start, _, _, _, declaration in reversed(self._file.ranges)}
        return sorted((heads | {-1: 0}).values())

    def _outside(self, position: int) -> int:
        return self._heads[bisect_right(self._heads, position) - 1]

    def _agreement(self, start: int, role: str, container: str) -> int:
        is_inside = self._owner in container.split(".")
        found = re.search(_RECEIVER, self._source[max(start - RECEIVER_BYTES, 0) : start])
        if role == "definition" or (found and found[1] in (b"self", b"this", b"cls", b"Self", b"static")):
            is_inside = is_inside or (not container and self._file.entry.name == self._owner)
            return AGREES if is_inside else UNRELATED
        if self._is_instance(found[1]) if found else is_inside and role != "text":
            return AGREES
        return MAY_AGREE if self._knows_owner else UNRELATED

    @cached_property
    def _knows_owner(self) -> bool:
        return self._owner.encode(errors="replace") in self._source

    @cached_property
    def _typed(self) -> set[bytes]:
        """The variables to which the file gives the class as their type or value."""
        source, owner, found = self._source, self._owner.encode(errors="replace"), set[bytes]()
        for _, _, _, mentions in lines_holding(source, owner):
            for start in mentions:
                before = source[max(start - RECEIVER_BYTES, 0) : start]
                after = source[start + len(owner) : start + len(owner) + RECEIVER_BYTES]
                found.update(re.findall(_TYPE_FOLLOWS, before), re.findall(_TYPE_PRECEDES, after))
        return found

    def _is_instance(self, receiver: bytes) -> bool:
        is_named = identifier_keys(receiver.decode()).endswith(identifier_keys(self._owner))
        return is_named or receiver in self._typed
