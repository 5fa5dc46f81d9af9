"""Text that reads like a search, paired with the few lines of Python that answer it.

Doc comments describe whole functions in their authors' words. People also search for idioms, and
those are described in manuals, beside doctests and in the comments between statements.
"""

import re
import textwrap
from collections.abc import Iterator

from trainer.data.mining import comments
from trainer.data.mining.pairs import MAX_DOC_CHARACTERS, Pair

MAX_SNIPPET_CHARACTERS = 800
MAX_STEP_LINES = 6

_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_PARAGRAPH_BREAK = re.compile(r"\n(?:[ \t]*\n)+|(?<=[:.])\n(?=[ \t]*>>> )")
_HEADING = re.compile(r"(?:\W{3,}\n)?(.+)\n *([-=~^*#+\"'`])\2{2,} *(?:\n|$)")
_SIGNATURE = re.compile(
    r"\.\. (?:py:)?(?:function|method|classmethod|staticmethod|class|data|attribute):: (.+)"
)
_MODULE = re.compile(r"\.\. (?:py:)?(?:current)?module:: ([\w.]+)")
_CODE_DIRECTIVE = re.compile(
    r"\.\. (?:(?:code-block|code|sourcecode|ipython):: *i?(?:py\w*)|(?:doctest|testcode)::)"
)
_PROMPTED = re.compile(r"^\s*(?:>>>|\.\.\.|In \[\d+\]:) (.*)", re.MULTILINE)
_SET_UP = re.compile(r"^(?:import |from \S+ import |@\w+.*|:\w+:).*\n?|\s*# doctest:.*", re.MULTILINE)
_LOOKS_LIKE_PYTHON = re.compile(r"\w\(|\w\[|\w = ")
_STEP = re.compile(
    r"^(?P<indent> *)(?P<comment># .*\n(?:(?P=indent)#.*\n)*)(?P<code>(?:(?P=indent) *[^#\s].*\n)+)",
    re.MULTILINE,
)
# A comment that gives a reason or a condition, or is code itself, does not say what the code does.
_NOT_A_STEP = re.compile(
    r"[=;{}]|\w\(|https?:|#\d|\b(?:we|I|our|this|these|here|because|since|should|must|may|might|will|would|but|so"
    r"|otherwise|is|are|was|be|can|cannot|don't|doesn't|type:)\b",
    re.IGNORECASE,
)
_MAX_STEP_WORDS = 14


def from_manual(path: str, text: str) -> Iterator[tuple[str, Pair]]:
    """The kind and pair of each heading, example and documented signature in reStructuredText."""
    heading = prose = module = signature = ""
    for block in _blocks(text):
        if title := _HEADING.match(block):
            heading, block = comments.without_markup(title[1]), block[title.end() :]
            prose = signature = ""
        if named := _MODULE.match(block):
            module = named[1]
        elif declared := _SIGNATURE.match(block):
            qualified = "." in declared[1].partition("(")[0] or not module
            signature = declared[1] if qualified else f"{module}.{declared[1]}"
        elif code := _code_in(block, is_literal=prose.endswith("::")):
            if heading:
                yield from _pair("heading", path, heading, prose, code)
            yield from _pair("example", path, _introduction(prose), prose, code)
            heading = prose = ""
        elif block[:1].isalpha() or block.startswith(("`", ":")):
            prose = block
            if signature:
                yield from _pair("signature", path, comments.sentences(prose)[0], prose, signature)
                signature = ""


def from_docstrings(path: str, source: str) -> Iterator[tuple[str, Pair]]:
    """Doctests, each with the sentence that introduces it, or else with its docstring's summary."""
    for match in _DOCSTRING.finditer(source):
        if match[1] and ">>> " in match[1]:
            first_line, _, rest = match[1].partition("\n")
            text = f"{first_line}\n{textwrap.dedent(rest)}".strip()
            yield from (found for found in from_manual(path, text) if found[0] == "example")
            statements = _statements(text).splitlines()[:MAX_STEP_LINES]
            yield from _pair(
                "usage", path, comments.sentences(text)[0], text.partition(">>>")[0], "\n".join(statements)
            )


def from_steps(path: str, source: str) -> Iterator[tuple[str, Pair]]:
    """Short runs of statements under a comment that names what they do."""
    for step in _STEP.finditer(source):
        comment = comments.without_markers(step["comment"])
        query = comments.sentences(comment)[0]
        code = textwrap.dedent(step["code"]).strip()
        is_short = code.count("\n") < MAX_STEP_LINES and len(query.split()) <= _MAX_STEP_WORDS
        if is_short and _LOOKS_LIKE_PYTHON.search(code) and not _NOT_A_STEP.search(query):
            yield from _pair("step", path, query, comment, code)


def _blocks(text: str) -> Iterator[str]:
    """Paragraphs, except that a block of code stays whole across its blank lines."""
    block, indent, introduces_code = "", 0, False
    code_indent = None
    for paragraph in _PARAGRAPH_BREAK.split(text):
        depth = len(paragraph) - len(paragraph.lstrip(" "))
        is_directive = _CODE_DIRECTIVE.match(paragraph, depth) is not None
        continues_doctest = block.lstrip().startswith(">>>") and paragraph.startswith(">>>", depth)
        if continues_doctest or (code_indent is not None and depth > code_indent):
            block += "\n" + paragraph
            continue
        yield textwrap.dedent(block)
        code_indent = depth if is_directive else indent if introduces_code and depth > indent else None
        introduces_code = paragraph.rstrip().endswith("::") and not paragraph.startswith("..", depth)
        block, indent = paragraph, depth
    yield textwrap.dedent(block)


def _code_in(block: str, is_literal: bool) -> str:
    is_directive = _CODE_DIRECTIVE.match(block)
    if not (is_literal or is_directive or block.startswith(">>>")):
        return ""
    body = textwrap.dedent(block.partition("\n")[2]) if is_directive else block
    code = _statements(body) if ">>> " in body or "In [" in body else _SET_UP.sub("", body).strip()
    return code if _LOOKS_LIKE_PYTHON.search(code) else ""


def _statements(transcript: str) -> str:
    return _SET_UP.sub("", "\n".join(_PROMPTED.findall(transcript))).strip()


def _introduction(prose: str) -> str:
    """The last sentence before an example that says more than "for example"."""
    told = [
        sentence
        for sentence in comments.sentences(prose)
        if len(sentence.split()) > 4 or "xample" not in sentence
    ]
    return told[-1] if told else ""


def _pair(kind: str, path: str, query: str, doc: str, code: str) -> Iterator[tuple[str, Pair]]:
    is_query = comments.is_query(query) or (kind == "heading" and len(query.split()) == 2)
    if is_query and code:
        doc = comments.without_markup(doc[:MAX_DOC_CHARACTERS]) or query
        yield kind, Pair(path, "python", query, doc, code[:MAX_SNIPPET_CHARACTERS])
