"""The paths and lines that a text points to, as each runtime prints them in a stack trace."""

import re
from typing import NamedTuple
from urllib.parse import unquote

MAX_PLACES = 200
CONTEXT_CHARACTERS = 300

# Web frameworks name folders `[id]` and `(shop)`.
_PART = r"[\w./\\@+$~%-]++ | \[{1,2}[\w.-]++\]{1,2}(?=[/\\.-]) | \([\w.-]++\)(?=[/\\])"
_BEFORE_LINE = r"""
    "?,?[ ](?:on[ ])?line[ ] | :[ ]?line[ ] | [:(] | \#L
  | :[ ]?[\[(] (?=\d++,[ ]?\d++[])])            # Maven and Kotlin: a line and a column in brackets
  | [ ] (?<=\.dart[ ]) (?=\d++:\d)
  | "\},[ ]?\{line,[ ]?                         # Erlang
  | (?<=\.cs|\.fs|\.vb) :[^\W\d]++[ ]           # .NET translates the word "line"
"""
_PLACE = re.compile(
    rf"""(?<![\w./\\@+$~%-]) ((?:{_PART})++)
    (?: (?: \?[\w=&.%-]{{1,100}}+ )?                # a URL's query
        (?:{_BEFORE_LINE}) (\d{{1,9}}+) (?!/) )?    # a line, and not a port
    """,
    re.VERBOSE,
)
_JVM_PACKAGE = re.compile(r"(?<![\w$.])((?:[a-z_]\w*+\.)++)[A-Z][\w$]*+\.[\w$<>-]++\($")
# Python and pytest print the first cause first, and its innermost frame last. All others do the reverse,
# and so does Python after a crash. A log may put anything before a line.
_OUTERMOST_FIRST = re.compile(
    r'most recent call last|File "[^"\n]*+", line \d++(?! in )|:\d++: in \S++\r?$|^E {3}', re.MULTILINE
)
_NEXT_EXCEPTION = re.compile(r"Traceback \(most recent|During handling of|The above exception")
_CAUSE = re.compile(r"Caused by:|\[cause\]:|^(?=\S+:\d++:in [`'].* \([A-Z][\w:]*+\)\r?$)", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[\d;]*+[mK]")
_ESCAPED_FRAME = re.compile(r"\\n(?:\\t| ++(?:at|File) )")
_ESCAPES = {r"\n": "\n", r"\r": "", r"\t": "\t", r"\"": '"', r"\/": "/", r"\\": "\\"}
_INSTALLED = re.compile(r"(?:(?:site|dist)-packages|node_modules|lib/python[\d.]+|pkg/mod|go/src|gems)/")


class Place(NamedTuple):
    """What may be a path, with forward slashes, and its line or 0.

    :ivar before: the text before it on its line, where the path may really start if it has a space.
    :ivar after: the text after it on its line. One of the two names a frame's function.
    :ivar package: of a JVM frame. It is part of `path` too, though the folders need not follow it.
    """

    path: str
    line: int
    before: str
    after: str
    package: str

    def is_foreign(self, project: str) -> bool:
        """An installed package is another project, unless one of its folders is named like this one."""
        *outside, inside = _INSTALLED.split(self.path.lower())
        return bool(outside) and not any(folder.startswith(project) for folder in inside.split("/")[:-1])


def places_in(text: str) -> list[Place]:
    """In a stack trace, the innermost frame of the first cause is first."""
    text = "\n".join(map(_unescaped, _COLOUR.sub("", text).split("\n")))
    if _OUTERMOST_FIRST.search(text):
        found = [place for trace in _NEXT_EXCEPTION.split(text) for place in reversed(_places(trace))]
    else:
        found = [place for trace in reversed(_CAUSE.split(text)) for place in _places(trace)]
    distinct: dict[tuple[str, int], Place] = {}
    for place in found:
        distinct.setdefault(place[:2], place)
    return list(distinct.values())[:MAX_PLACES]


def _unescaped(line: str) -> str:
    """A structured log holds a whole trace in one string."""
    if not _ESCAPED_FRAME.search(line):
        return line
    return re.sub(r"\\.", lambda escape: _ESCAPES.get(escape[0], escape[0]), line)


def _places(text: str) -> list[Place]:
    found = []
    for match in _PLACE.finditer(text):
        path = match[1].replace("\\", "/").rstrip(".")
        if "." in path or "/" in path or match[0] == text:
            before = text[max(match.start() - CONTEXT_CHARACTERS, 0) : match.start()].rpartition("\n")[2]
            after = text[match.end() : match.end() + CONTEXT_CHARACTERS].partition("\n")[0]
            if before.endswith("package:"):  # Dart leaves out the folder that holds a package's code.
                path = path.replace("/", "/lib/", 1)
            frame = _JVM_PACKAGE.search(before) if before.endswith("(") else None
            package = frame[1] if frame else ""
            path = package.replace(".", "/") + unquote(path)
            found.append(Place(path, int(match[2] or 0), before.replace("\\", "/"), after, package[:-1]))
    return found
