"""Turns a doc comment into plain prose, and takes the sentence that could be a query."""

import re

MIN_QUERY_WORDS = 3
MAX_QUERY_CHARACTERS = 300

_STRING_QUOTES = re.compile(r"""\A(?:@\w+ ~?)?[A-Za-z]{0,2}("{3}|'{3}|"|')\\?(.*)\1\Z""", re.DOTALL)
_COMMENT_MARKERS = re.compile(
    r"^[ \t]*(?://[/!]*<?|/\*[*!]*<?|\*(?!/)|#+|--\[=*\[|(?:--+|\{-)(?: ?\|)?) ?"
    r"|(?:(?<!\*)\*++/|-\}|\]\])[ \t]*$",
    re.MULTILINE,
)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_RULE_OR_DIRECTIVE = re.compile(
    r"^(?:[-=~*#/^_ ]{3,}|go:\w+.*|\+\w+.*|nolint.*|eslint-.*"
    r"|rubocop:.*|shellcheck .*|:\w+:|(?:MARK:|SPDX-).*)$",
    re.MULTILINE,
)
_LEAD_TAG = re.compile(r"[@\\](?:brief|description|desc|summary)\s+|[@\\][acp] |<summary>\s*")
_MARKUP = [
    (_LEAD_TAG, ""),
    (re.compile(r"\{@\w+\s+#?([^{}]*)\}"), r"\1"),
    (re.compile(r":[\w:]{1,20}:`[~!.]*([^`<]*)(?:<[^`]*>)?`"), r"\1"),
    (re.compile(r"\[([^\[\]\n]*)\]\([^()\s]*\)|\[`([^`\n]*)`\]"), r"\1\2"),
    (re.compile(r"""<(?:see|\w*paramref) \w+="(?:\w:)?([^"<>]*)" ?/?>"""), r"\1"),
    (
        re.compile(
            r"</?(?:a|b|c|i|p|em|tt|br|see|para|param|returns|remarks|summary|code|strong|var)\b[^<>]*>"
        ),
        "",
    ),
    (re.compile(r"(?<!\S)\+([\w:#.?!]+)\+"), r"\1"),
    (re.compile(r"\s<https?://[^<>\s]*>`_+|`+_*|\*\*\b|\b\*\*"), ""),
]
_END_OF_SUMMARY = re.compile(
    r"\n\s*\n|</summary>|^\s*(?:[@\\]\w|- (?:Parameters?|Returns|Throws)\b|<(?:param|returns|inheritdoc)|"
    r":\w+[^:`\n]*:(?!`|\w+:`)|>>>|(?:Args|Arguments|Parameters|Returns|Raises|Examples?):)",
    re.MULTILINE,
)
_END_OF_SENTENCE = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\.\.)[.?!](?=\s)|。")
_NOT_A_DESCRIPTION = re.compile(
    r"\W*(?:todo|fixme|xxx|hack|note|deprecated|copyright|spdx|safety|see|inherit\w*"
    r"|call-seq|noqa|pylint)\b|\.\. ",
    re.IGNORECASE,
)
# An ideograph counts as a word, since its scripts put no spaces between words.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d]\S*")


def without_markers(comment: str) -> str:
    """The text of a comment or docstring, line by line."""
    quoted = _STRING_QUOTES.match(comment)
    text = _INDENT.sub("", quoted[2]) if quoted else _COMMENT_MARKERS.sub("", comment)
    return _RULE_OR_DIRECTIVE.sub("", text).strip()


def without_markup(text: str) -> str:
    """Prose on one line, without reStructuredText, Markdown, Javadoc, Doxygen or XML markup."""
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


def sentences(text: str) -> list[str]:
    """The plain sentences of the first paragraph, up to any list of parameters."""
    text = _LEAD_TAG.sub("", text).lstrip()
    summary = without_markup(_END_OF_SUMMARY.split(text, maxsplit=1)[0])
    return [sentence.strip(" .:") for sentence in _END_OF_SENTENCE.split(summary)]


def is_query(sentence: str) -> bool:
    """Whether a sentence says enough, and briefly enough, to stand for a search."""
    return (
        len(sentence) <= MAX_QUERY_CHARACTERS
        and len(_WORD.findall(sentence)) >= MIN_QUERY_WORDS
        and not _NOT_A_DESCRIPTION.match(sentence)
    )
