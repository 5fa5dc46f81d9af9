"""Which files a search may see."""

import os
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from formats.errors import InputError, brief
from runtime.repo import walking
from runtime.repo.entries import KINDS, FileEntry
from runtime.repo.kinds import CONTENTS
from runtime.repo.languages import LANGUAGES, language_named

MAX_PATTERNS = 1000  # after braces are expanded

_CONFIG_NAME = (
    r"(?:^|/)(?:\.[^/]*|procfile|(?:docker|container)file\.[^/]*)$"
    r"|\.(?:cfg|cnf|conf|config|ini|plist|properties|service|hcl)$"
)

Texts = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None


class Filter(NamedTuple):
    paths: tuple[str, ...]
    languages: tuple[str, ...]
    content: str | None

    @classmethod
    def checked(cls, root: str, paths: Texts, languages: Texts, content: str | None) -> "Filter":
        if content is not None and content not in tuple(CONTENTS):
            raise InputError(f"content is {brief(content)}; expected {', '.join(CONTENTS)} or None")
        patterns = tuple(_relative(root, pattern) for pattern in _texts(paths, "paths"))
        return cls(patterns, tuple(map(_language, _texts(languages, "languages"))), content)

    def predicate(self) -> Callable[[FileEntry], bool]:
        kinds = {KINDS[kind] for kind in (CONTENTS[self.content] if self.content else KINDS)}
        wanted = _matcher([pattern for pattern in self.paths if not pattern.startswith("!")])
        unwanted = _matcher([pattern[1:] for pattern in self.paths if pattern.startswith("!")])

        def accepts(entry: FileEntry) -> bool:
            if self.languages and entry.language not in self.languages:
                return False
            if self.content == "config" and not _is_config(entry):
                return False
            is_wanted = entry.kind in kinds and (wanted is None or wanted.match(entry.path))
            return bool(is_wanted and not (unwanted and unwanted.match(entry.path)))

        return accepts


def _is_config(entry: FileEntry) -> bool:
    language, path = language_named(entry.language), entry.path.lower()
    if language and language.is_config:
        return not path.endswith(".jsonl")
    return entry.kind == KINDS["manifest"] or re.search(_CONFIG_NAME, path) is not None


def _texts(given: Texts, name: str) -> list[str]:
    values = [given] if isinstance(given, str | os.PathLike) else given or ()
    if isinstance(values, Iterable):
        values = list(values)
        if all(isinstance(value, str | os.PathLike) and value for value in values):
            return [os.fspath(value) for value in values]
    raise InputError(f"{name} is {brief(given)}; expected a list of strings, none of them empty")


def _relative(root: str, pattern: str) -> str:
    """`./src` and any absolute path of that folder, also one through a link, become `/src`."""
    negation, pattern = "!" * pattern.startswith("!"), pattern.removeprefix("!")
    names = os.path.expanduser(pattern).replace(os.sep, "/").split("/")
    if names[0] == "." or os.path.isabs(os.path.expanduser(pattern)):
        for count in range(1, len(names) + 1):
            if (folder := walking.path_below(root, "/".join(names[:count]) + "/")) is not None:
                return negation + "/".join(["", *filter(None, [folder, *names[count:]])])
        if os.path.splitdrive(pattern)[0]:
            raise InputError(f"the path {brief(pattern)} is outside {root}; give one inside that folder")
    return negation + pattern.replace(os.sep, "/")


def _language(name: str) -> str:
    if language := language_named(name):
        return language.name
    known = ", ".join(sorted({language.name for language in LANGUAGES}))
    raise InputError(f"there is no language {brief(name)}; expected one of {known}")


def _matcher(patterns: list[str]) -> re.Pattern[str] | None:
    """As in .gitignore, a pattern takes in a whole folder, and matches at any depth unless it has a slash."""
    if not patterns:
        return None
    from wcmatch import glob

    trimmed = [one.rstrip("/") or "**" for one in patterns]
    rooted = [one.lstrip("/") if "/" in one else f"**/{one}" for one in trimmed]
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    # A name such as `app/[id]` may be meant as it stands.
    spellings = {spelling for one in rooted for spelling in (one, one.replace("[", r"\["))}
    try:
        whole = [one + below for one in spellings for below in ("", "/**")]
        return re.compile("|".join(glob.translate(whole, flags=flags, limit=MAX_PATTERNS)[0]))
    except Exception as error:  # its limit's exception is not public
        raise InputError(f"cannot use the paths {brief(patterns)}: {error}") from None
