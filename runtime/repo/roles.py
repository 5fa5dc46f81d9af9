"""What a name does where it stands, told from the text around it.

Parsing each file again would cost a hundred times as much as reading it, and serve only some languages.
"""

import re
from functools import cache

ROLES = ("definition", "call", "import", "use", "text")
CONTEXT_BYTES = 300
MAX_IMPORT_BYTES = 10_000
MAX_SCOPE_BYTES = 3000

_SLASHES, _HASH, _DASHES = r"(?<!:)//.*+|/\*(?s:.*?)(?:\*/|\Z)", r"(?<![^\s;)])\#(?!\[).*+", r"--.*+"
# By language: the characters that may open a comment, and a pattern for one.
_COMMENTS = {
    language: (openers, pattern)
    for openers, pattern, languages in [
        ("#", r"\#.*+", "python notebook cython bazel julia nim r graphql"),
        ("#", _HASH, "bash cmake dockerfile elixir make perl powershell ruby toml yaml"),
        ("/#", f"{_SLASHES}|{_HASH}", "php terraform "),  # and files of no known language
        ("-", rf"--\[\[(?s:.*?)(?:\]\]|\Z)|{_DASHES}", "lua"),
        ("{-", rf"\{{-(?s:.*?)(?:-\}}|\Z)|{_DASHES}", "haskell"),
        ("/-", rf"/\*(?s:.*?)(?:\*/|\Z)|{_DASHES}", "sql"),
        ("<{", r"<!--(?s:.*?)(?:-->|\Z)|\{\#.{0,500}?\#\}", "html xml"),
        ("(/", r"\(\*(?s:.*?)(?:\*\)|\Z)|//.*+", "ocaml fsharp"),
        (";", r";.*+", "clojure"),
        ("%", r"%.*+", "erlang"),
    ]
    for language in languages.split(" ")
}
_LONG_STRING = "|".join(rf"{q * 3}(?:[^{q}\\]++|\\(?s:.)|{q}(?!{q * 2}))*+(?:{q * 3}|\\?\Z)" for q in "\"'")
_DOUBLE = r'"(?:[^"\\\n]++|\\(?s:.))*+"?'
_SINGLE = r"'(?:[^'\\\n]++|\\.)*+'"
_CHARACTER = r"'(?:[^'\\\n]|\\.)'"
_STRINGS = {
    language: pattern
    for pattern, languages in {
        rf"{_DOUBLE}|{_SINGLE}|`(?:[^`\\]++|\\(?s:.))*+`": "javascript typescript vue svelte",
        rf"{_DOUBLE}|{_SINGLE}|`[^`]*+`": "go",
        rf'"(?:[^"\\]++|\\(?s:.))*+"|{_CHARACTER}': "rust clojure ocaml",
        rf"{_LONG_STRING}|{_DOUBLE}|{_CHARACTER}": "haskell scala fsharp julia swift zig",
        r"(?!)": "html xml",  # Their attributes hold code.
    }.items()
    for language in languages.split()
}
_INTERPOLATION = re.compile(rb"(?:[$#]\{[^}]*+|\\\([^)]*+|\$\(?)\Z")
_FORMAT_FIELD = re.compile(rb"(?<!\{)\{[^{}]*+\Z")
_IMPORT = re.compile(
    rb"""\s*+ (?: (?:pub(?:\(\w+\))?[ ]|global[ ]|@)? (?: import | use | alias | open | source ) [ ] (?![=:])
        | from [ ] \S++ [ ] c?import \b | \#[ ]*+(?:include|import) \b | using [ ] [\w. =]++ ;
        | export [ ] (?:type[ ])? [{*] | \}[ ]from[ ]
        | (?:.*=[ ]*+)? require(?:_relative|_once)? [ (]*+ ["'A-Z] )""",
    re.VERBOSE,
)
_LISTED = re.compile(rb"""[\w\s,:."/-]*+(?:[)}].*+|\#.*+|//.*+)?""")
_KEYWORD = re.compile(rb"\b(?:class|def(?:macro)?p?|fn|fun|func|function)[ *]++\Z")
_CALLED = re.compile(rb"(?:!|\?\.|(?:::)?<[\w\s,.:<>\[\]&*?]*>)?[ ]?\(|![\[{]")
_CALLER = re.compile(rb"(?:\bnew[ ]|^\s*+@|\|>[ ])(?:\w++[.\\])*+\Z")
_COMMAND = re.compile(rb"(?:^|[;&|]|\$\(|\b(?:if|then|do))\s*+\Z")
_RUBY_ASSIGNMENT = rb"(?:,[ ]*+\w++)*+[ ]*+(?:[-+*|&]{1,2}|<<)?=(?![=~>])"


@cache
def _lexer(language: str) -> re.Pattern[bytes]:
    """Passes over code, and then takes a comment or string as group 1. Group 2 is set for a comment."""
    strings = _STRINGS.get(language, f"{_LONG_STRING}|{_DOUBLE}|{_SINGLE}")
    openers, comments = _COMMENTS.get(language, ("/", _SLASHES))
    code = "[^\"'`" + re.escape(openers) + "]*+"
    return re.compile(rf"{code}(?:(({comments})|{strings})|(?s:.)|\Z)".encode())


class RoleReader:
    """Is asked about the places of one source in order, and so reads it at most once."""

    def __init__(self, source: bytes, language: str) -> None:
        self._source, self._language = source, language
        self._token: re.Match[bytes] | None = None
        self._read_to = 0

    def role(self, start: int, end: int, outside: int) -> str:
        """:param outside: a place before `start` that is in no comment or string."""
        source = self._source
        before = source[max(start - CONTEXT_BYTES, 0) : start].rpartition(b"\n")[2]
        after = source[end : end + CONTEXT_BYTES].partition(b"\n")[0]
        token = self._token_at(start, outside)
        if token and token[2] is not None:
            return "text"
        is_quoted = token is not None and not self._is_interpolated(token, start)
        if token and token.start(1) < start - len(before) and is_quoted:
            return "text"
        if self._is_import(before + source[start:end] + after, start - len(before)):
            return "import"
        if is_quoted:
            return "text"
        if _KEYWORD.search(before[-20:]) and self._language not in ("c", "cpp"):
            return "definition"
        if self._language == "ruby" and not source[start : start + 1].isupper():
            above = source[max(outside, start - MAX_SCOPE_BYTES) : start]
            return "call" if _is_ruby_call(above, source[start:end], after) else "use"
        return "call" if self._is_call(before, after, source[start:end]) else "use"

    def _token_at(self, position: int, outside: int) -> re.Match[bytes] | None:
        """The comment or string around a position."""
        if self._read_to <= position:
            self._token, start = None, max(self._read_to, outside)
            self._read_to = len(self._source)
            for token in _lexer(self._language).finditer(self._source, start):
                if token.end() > position:
                    self._token, self._read_to = token, token.end()
                    break
        return self._token if self._token and 0 <= self._token.start(1) <= position else None

    def _is_interpolated(self, string: re.Match[bytes], position: int) -> bool:
        inside = self._source[max(string.start(1), position - CONTEXT_BYTES) : position]
        prefix = self._source[max(string.start(1) - 2, 0) : string.start(1)]
        is_format = re.search(rb"(?:\b[fF][rR]?|\b[rR][fF]|\$)\Z", prefix)
        return bool((_FORMAT_FIELD if is_format else _INTERPOLATION).search(inside))

    def _is_import(self, line: bytes, line_start: int) -> bool:
        """Whether the line imports, or goes on with the list of one that does."""
        if _IMPORT.match(line):
            return True
        if not _LISTED.fullmatch(line):
            return False
        above = self._source[max(line_start - MAX_IMPORT_BYTES, 0) : line_start]
        opening = max(map(above.rfind, (b"(", b"{")))
        is_open = opening > max(map(above.rfind, (b")", b"}")))
        return is_open and _IMPORT.match(above[: opening + 1].rpartition(b"\n")[2]) is not None

    def _is_call(self, before: bytes, after: bytes, name: bytes) -> bool:
        if self._language == "bash":
            return bool(_COMMAND.search(before)) and not after.startswith((b"=", b"+="))
        is_element = self._language in ("javascript", "typescript") and re.search(rb"(?<!\w)<\Z", before)
        return bool(_CALLED.match(after) or _CALLER.search(before) or (is_element and name[:1].isupper()))


def _is_ruby_call(above: bytes, name: bytes, after: bytes) -> bool:
    """A bare name is a call, unless its method has made it a parameter or a variable."""
    if above.endswith(b".") or after.startswith(b"("):
        return not re.match(rb"[ ]*+=(?![=~>])", after)
    if above.endswith((b"@", b"$", b":")) or after.startswith(b":"):
        return False
    word = rb"(?<![\w@$.:])" + re.escape(name) + rb"\b"
    binding = rb"(?:\bdef [^\n;( ]++[( ][^\n;)]*|(?:\bdo|\{)[ ]*+\|[^\n|]*|=> )%b|%b%b" % (
        word,
        word,
        _RUBY_ASSIGNMENT,
    )
    return not re.search(binding, above + name + after)
