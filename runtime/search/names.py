"""Names in code, and how to recognise a declaration where no grammar has read it."""

from __future__ import annotations

import re

from runtime.text import folding, roles
from runtime.text.normaliser_kernel import Normaliser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# A declaration must end this near its start, which keeps the search linear.
SIGNATURE_CHARACTERS = 400

_has_word_character = re.compile(r"\w").search

_PARENTHESES = r"\( (?: [^()]++ | \( [^()]*+ \) )*+ \)"
_PREAMBLE = re.compile(
    rf"(?: \s++ | (?://|\#) [^\n]*+ | /\* .*? \*/ | @ [\w.]++ (?:{_PARENTHESES})? )*+", re.VERBOSE | re.DOTALL
)
# Each branch captures the name, and nothing else.
_DECLARATION = re.compile(
    rf"""(?<![\w$]) (?:
        (?: def | fn | fun | func | function ) \b [\s*]*+ (?: \( [^()]*+ \) \s*+ | <[^<>]*+> \s*+ )?
        (?: \w++ [.:] )*+ ([\w$]++) \s*+ [(<\[]                                 # past any receiver
      | (?: class | struct | interface | enum | union | trait | type ) \s++ (\w++) \s*+
        (?= [:({{<=\[] | (?: extends | implements | struct | interface | where | final ) \b )
      | (?! (?: if | for | while | switch | catch | func | function | return | pub | synchronized ) \b )
        ([\w$]++) \s*+ (?:
            (?: (?: :[^=;()\n]*+ )? = | : ) \s*+ (?: async \s*+ )?             # a function as a value
            (?: function \b | (?: {_PARENTHESES} (?: :[^=\n]*+ )? | \w++ ) \s*+ => )
          | (?: <[^<>()]*+> )? {_PARENTHESES} (?: [\w\s,.<>\[\]|&:*]*+ ) \{{    # a signature, then a body
        )
      | (?<![^\n]) [ \t]*+ (?: (?: abstract | case | export | private | pub | public | CREATE ) [ ] )*+
        (?: class | def(?:p|macro|module)? | fun | module | newtype | object | proc | protocol | record | sub
          | trait | type | macro_rules! | FUNCTION | PROCEDURE | TABLE | VIEW )
        [ ]++ (?: \w++ \. )*+ (\w++[?!]?)                                       # a line that opens so
    )""",
    re.VERBOSE,
)
# Every declaration has one of these, which are far quicker to look for.
_SIGN = re.compile(r"\{|=>|def|fn|fun|class|struct|interface|enum|trait|type|module")

# `re` compiles these when they are first used, which for most queries is never.
_COMMENT = r"\s*(?://|#(?!\s*define)|/?\*|--)"
_EXPORT = r"\n(?:pub use [\w:]++|export (?=\{))(?:\{[\w\s,:]*+)?\Z"  # of what is defined elsewhere
_STATEMENT = r"\s*(?:return|new|await|throw|import|use|from|else|if|while|for)\b"
_TYPES = rf"(?!{_STATEMENT})\s*(?:[\w.<>\[\],:?]+[ \t*&]+)*(?:[\w.]+\.)?"
_VALUE = r"\s*(?:\[\w*\]\s*)?(?::[^=;()\n]*| [\w.]+ )?:?=(?![=>~])"
_COMPOUND = r"[a-z\d][A-Z]|[^\W_]_++[^\W_]|[A-Z]{2}[a-z]{2}|^_"


def declared_name(code: str) -> str:
    """The first name that `code` declares, or an empty string."""
    start = 0 if code[:1].isalpha() else _PREAMBLE.match(code).end()  # type: ignore[union-attr]
    end = start + SIGNATURE_CHARACTERS
    found = _DECLARATION.match(code, start, end) or (
        _SIGN.search(code, start, end) and _DECLARATION.search(code, start, end)
    )
    return found[found.lastindex or 0] if found else ""


def mentions(text: str, name: str) -> Iterator[int]:
    """The offsets at which a name stands as a whole word, as for `grep -w`."""
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        end = start + len(name)
        if not _has_word_character(text[max(start - 1, 0) : start] + text[end : end + 1]):
            yield start


def holds(text: str, name: str) -> bool:
    return next(mentions(text, name), None) is not None


def declared_kind(text: str, start: int, end: int) -> str | None:
    """What the name in `text[start:end]` is declared as there: a "function" or type, "constant" or "key"."""
    before = text[max(start - SIGNATURE_CHARACTERS, 0) : start].rpartition("\n")[2]
    after = text[end : end + SIGNATURE_CHARACTERS]
    if re.match(_COMMENT, before) or before.endswith("$") or after.startswith("$"):
        return None
    for found in _DECLARATION.finditer(before + text[start:end] + after):
        if (offset := found.start(found.lastindex or 0)) == len(before):
            return "function"
        if offset > len(before):
            break
    is_local = (
        before[:1].isspace() and not text[start].isupper() and not re.search(r"\b(?:static|final)\b", before)
    )
    if (
        re.fullmatch(r"\s*#\s*define\s+", before)
        or re.search(_EXPORT, text[max(start - SIGNATURE_CHARACTERS, 0) : start])
        or (not is_local and re.fullmatch(_TYPES, before) and re.match(_VALUE, after))
    ):
        return "constant"
    return "key" if after.startswith(": ") and not before.strip() else None


def is_compound(word: str) -> bool:
    """Whether it is written as only code is: `sendMail`, `send_mail` or `_send`."""
    return re.search(_COMPOUND, word) is not None


def _describe_whole(character: str) -> tuple[int, str]:
    role, folded = folding.describe(character)
    if character == "_":
        return roles.IGNORED, ""
    if role == roles.IGNORED:  # It ends a word for `mentions`, so the word must have a key of its own.
        return roles.SEPARATOR, ""
    return (roles.CASELESS if role in (roles.UPPER, roles.LOWER) else role), folded


# A text's identifiers, each whole and without case or underscores: `read_config` is `readConfig`.
identifier_keys = Normaliser(_describe_whole)
