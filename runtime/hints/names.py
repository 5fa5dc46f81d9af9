"""The name that a piece of code declares, in Python, Go, JavaScript, TypeScript, Rust, Java, C or C++."""

import re

from runtime.text import folding, roles
from runtime.text.normaliser_kernel import Normaliser

# The declaration must start this near the end of the leading comments, which keeps the search linear.
SIGNATURE_CHARACTERS = 400

_PARENTHESES = r"\( (?: [^()]++ | \( [^()]*+ \) )*+ \)"
_PREAMBLE = re.compile(
    rf"(?: \s++ | (?://|\#) [^\n]*+ | /\* .*? \*/ | @ [\w.]++ (?:{_PARENTHESES})? )*+", re.VERBOSE | re.DOTALL
)
_DECLARATION = re.compile(
    rf"""(?<![\w$]) (?:
        (?: def | fn | function ) [\s*]++ ([\w$]++) \s*+ [(<\[]
      | func \b \s*+ (?: \( [^()]*+ \) \s*+ )? (\w++) [(\[]                     # Go, past any receiver
      | (?: class | struct | interface | enum | trait | type ) \s++ (\w++) \s*+
        (?= [:({{<=\[] | (?: extends | implements | struct | interface ) \b )
      | (?! (?: if | for | while | switch | catch | func | function | return | pub | synchronized ) \b )
        ([\w$]++) \s*+ (?:
            (?: (?: :[^=;()\n]*+ )? = | : ) \s*+ (?: async \s*+ )?             # a function as a value
            (?: function \b | (?: {_PARENTHESES} (?: :[^=\n]*+ )? | \w++ ) \s*+ => )
          | (?: <[^<>()]*+> )? {_PARENTHESES} (?: [\w\s,.<>\[\]|&:*]*+ ) \{{    # a signature, then a body
        )
    )""",
    re.VERBOSE,
)
# Every declaration has one of these, which are far quicker to look for.
_SIGN = re.compile(r"\{|=>|def|fn|func|class|struct|interface|enum|trait|type")


def declared_name(code: str) -> str:
    """The first name that `code` declares, or an empty string."""
    start = 0 if code[:1].isalpha() else _PREAMBLE.match(code).end()  # type: ignore[union-attr]
    end = start + SIGNATURE_CHARACTERS
    found = _DECLARATION.match(code, start, end) or (
        _SIGN.search(code, start, end) and _DECLARATION.search(code, start, end)
    )
    return found[found.lastindex or 0] if found else ""


def _describe_whole(character: str) -> tuple[int, str]:
    role, folded = folding.describe(character)
    if character == "_":
        return roles.IGNORED, ""
    return (roles.CASELESS if role in (roles.UPPER, roles.LOWER) else role), folded


# A text's identifiers, each whole and without case or underscores: `read_config` is `readConfig`.
identifier_keys = Normaliser(_describe_whole)
