"""Turns the files of each source into entries: labels, their descriptions and their search keywords."""

import gzip
import html
import json
import re
import struct
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import polib

from trainer.recipes.label_sources import wordnet


class SourceText(NamedTuple):
    """A label or a sentence. `topic` says what kind of source it comes from."""

    topic: str
    label: str
    context: str = ""
    keywords: tuple[str, ...] = ()


Reader = Callable[[bytes], Iterator[SourceText]]

_JS_STRING = r'"((?:[^"\\]|\\.)*)"'
_ROFF_ESCAPE = re.compile(r"\\f(?:\(..|\[\w*\]|.)|\\\*?\(..|\\[&%:^|]|^\.\w+|^[.']?\\\".*", re.MULTILINE)
_PLACEHOLDER = re.compile(r"<[^>]*>|\$\d|%(?:\(\w+\))?[a-z]|\{\w*\}|\\[nt]")
_FIELD_NOTES = re.compile(r"(?:(?:Output only|Input only|Required|Optional|Immutable|Identifier)\. )*")
_COMMENTED_MEMBER = re.compile(r'(/\*\*(?:[^*]|\*(?!/))*+\*/|//.*)\s*+(?:readonly )?"?(\w+)"?[?:(]')
_PROSE = r"[A-Za-z\s,.'()-]{20,}"  # as opposed to syntax
_PAK_HEADER = struct.Struct("<IIHH")
_PAK_ENTRY = struct.Struct("<HI")


def without_markup(text: str) -> str:
    """An interface's string, less its tags, placeholders and marks of access keys."""
    return _PLACEHOLDER.sub(" ", text).replace("&", "")


def pak_strings(content: bytes) -> Iterator[tuple[int, str]]:
    """Chromium's version 5 resource pack: a table of ids and offsets, with one to spare, then the strings."""
    count = _PAK_HEADER.unpack_from(content)[2] + 1
    table = content[_PAK_HEADER.size : _PAK_HEADER.size + count * _PAK_ENTRY.size]
    for (number, start), (_, end) in pairwise(_PAK_ENTRY.iter_unpack(table)):
        text = content[start:end].decode(errors="replace")
        if not re.search("[{\ufffd]", text):  # plural rules and packed resources
            yield number, text


def gettext_messages(content: bytes) -> Iterator[tuple[str, str]]:
    """A compiled catalog's English strings, each with its translation."""
    return ((message.msgid, message.msgstr) for message in polib.mofile(content))  # type: ignore[call-overload]


def _icon(name: str, keywords: list[str]) -> SourceText:
    return SourceText("icon", name, keywords=tuple(map(str, keywords)))


def jargon(text: str) -> Iterator[SourceText]:
    """Words alone, which count toward the vocabulary."""
    words = dict.fromkeys(re.findall(r"(?<![\w/.=-])[a-z][a-z0-9]{1,15}(?![\w/=(])", text.lower()))
    yield SourceText("jargon", "jargon", keywords=tuple(words))


def _carbon(content: bytes) -> Iterator[SourceText]:
    return (_icon(icon["friendlyName"], icon["aliases"]) for icon in json.loads(content)["icons"])


def _font_awesome(content: bytes) -> Iterator[SourceText]:
    return (_icon(icon["label"], icon["search"]["terms"]) for icon in json.loads(content).values())


def _material(content: bytes) -> Iterator[SourceText]:
    return (_icon(icon["name"], icon["aliases"]) for icon in json.loads(content))


def _tabler(content: bytes) -> Iterator[SourceText]:
    return (_icon(name, icon["tags"]) for name, icon in json.loads(content).items())


def _lucide(content: bytes) -> Iterator[SourceText]:
    return (_icon(name, tags) for name, tags in json.loads(content).items())


def _phosphor(content: bytes) -> Iterator[SourceText]:
    for name, tags in re.findall(r'\n    name: "(.*?)".*?tags: \[(.*?)\]', content.decode(), re.DOTALL):
        yield _icon(name, re.findall(r'"(\w[^"]*)"', tags))


def _emojibase(content: bytes) -> Iterator[SourceText]:
    for emoji in json.loads(content):
        yield _icon(emoji["label"], [*emoji.get("tags", []), emoji["emoji"]])


def _emojilib(content: bytes) -> Iterator[SourceText]:
    return (_icon(name, keywords) for name, *keywords in json.loads(content).values())


def _brands(content: bytes) -> Iterator[SourceText]:
    return (SourceText("program", brand["title"]) for brand in json.loads(content))


def _editor_strings(content: bytes) -> Iterator[SourceText]:
    for text in re.findall(rf"localize2?\(\s*\d+,\s*{_JS_STRING}", content.decode()):
        yield SourceText("interface", without_markup(text))


def _browser_strings(content: bytes) -> Iterator[SourceText]:
    return (SourceText("interface", without_markup(text)) for _, text in pak_strings(content))


def _gettext_strings(content: bytes) -> Iterator[SourceText]:
    return (SourceText("interface", without_markup(english)) for english, _ in gettext_messages(content))


def _declarations(content: bytes) -> Iterator[SourceText]:
    """TypeScript's members, each with the comment above it."""
    for comment, name in _COMMENTED_MEMBER.findall(content.decode()):
        yield from _described(name, " ".join(re.sub(r"[/*]|@description", " ", comment).split()))


def _web_api(content: bytes) -> Iterator[SourceText]:
    """Google's discovery documents, whose keys are sorted, so that a description follows its name."""
    for name, about in re.findall(rf'"(\w+)": \{{[^{{}}]*?"description": {_JS_STRING}', content.decode()):
        yield from _described(name, about)


def _described(name: str, about: str) -> Iterator[SourceText]:
    sentence = re.split(r"\.(?:\s|$)", _FIELD_NOTES.sub("", about.replace("`", ""), count=1))[0]
    if re.fullmatch(_PROSE, sentence):
        yield SourceText("api", name, sentence)


def _compositor_options(content: bytes) -> Iterator[SourceText]:
    for label, context in re.findall(r"<_short>(.*?)</_short>\s*<_long>(.*?)</_long>", content.decode()):
        yield SourceText("interface", html.unescape(label), html.unescape(context))


def _manual(content: bytes) -> Iterator[SourceText]:
    text = _ROFF_ESCAPE.sub("", gzip.decompress(content).decode(errors="replace")).replace("\\", "")
    for sentence in re.split(r"(?<=\.)\s+|\n\s*\n", text):
        if re.fullmatch(_PROSE, sentence):
            yield SourceText("manual", sentence)
    yield from jargon(text)


def _command(content: bytes) -> Iterator[SourceText]:
    for name, about in re.findall(rf'name:"([a-z][\w-]*)",description:{_JS_STRING}', content.decode())[:20]:
        yield SourceText("program", name, about)
    yield from jargon(" ".join(re.findall(f"description:{_JS_STRING}", content.decode())))


def _topics(content: bytes) -> Iterator[SourceText]:
    for path in re.findall(r'"Topic :: (.*)"', content.decode()):
        *parents, topic = path.split(" :: ")
        yield SourceText("program", topic, keywords=tuple(parents))


def _chat(content: bytes) -> Iterator[SourceText]:
    return (SourceText("chat", line) for line in re.findall(r"^[- ] - (.+)", content.decode(), re.MULTILINE))


def _synsets(content: bytes) -> Iterator[SourceText]:
    for synset in wordnet.synsets(content):
        yield SourceText("word", synset.words[0], synset.definition, tuple(synset.words[1:]))
        yield from (SourceText("sentence", example) for example in re.findall(r'"(.+?)"', synset.gloss))


MANUALS = (r"/man/man[14578]/.*\.gz", _manual)
GETTEXT_APPS = (
    "apache-superset",
    "django",
    "django-allauth",
    "django-cms",
    "django-oscar",
    "trac",
    "wagtail",
)
_TYPED_APIS = (
    "@microsoft/microsoft-graph-types",
    "@octokit/openapi-types",
    "discord-api-types",
    "electron",
    "stripe",
)

# Which of a package's files to read, and how. Of any other package, the manuals are read.
READERS: dict[str, tuple[str, Reader]] = {
    "@carbon/icons": (r"^package/metadata\.json", _carbon),
    "@codingame/monaco-vscode-api": (r"/vscode/src/.*\.js", _editor_strings),
    "@fortawesome/fontawesome-free": (r"/icon-families\.json", _font_awesome),
    "@mdi/svg": (r"/meta\.json", _material),
    "@phosphor-icons/core": (r"/dist/index\.mjs", _phosphor),
    "@tabler/icons": (r"/icons\.json", _tabler),
    "@withfig/autocomplete": (r"/build/[^/]+\.js", _command),
    "emojibase-data": (r"/en/data\.json", _emojibase),
    "emojilib": (r"/emoji-en-US\.json", _emojilib),
    "lucide-static": (r"/tags\.json", _lucide),
    "simple-icons": (r"/data/simple-icons\.json", _brands),
    "chromium-common": (r"/en-US\.pak", _browser_strings),
    "wayfire": (r"/metadata/.*\.xml", _compositor_options),
    "wordnet-base": (r"/data\.\w+", _synsets),
    "chatterbot-corpus": (r"/english/.*\.yml", _chat),
    "trove-classifiers": (r"/__init__\.py", _topics),
    "google-api-python-client": (r"/documents/\w+\.v\d\.json", _web_api),
    **dict.fromkeys(GETTEXT_APPS, (r"/(?:de|fr)/LC_MESSAGES/.*\.mo", _gettext_strings)),
    **dict.fromkeys(_TYPED_APIS, (r"\.d\.ts", _declarations)),
}
