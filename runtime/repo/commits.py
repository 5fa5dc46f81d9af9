"""Commit messages, without the people in them."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from runtime.repo import git, secrets

MAX_BODY_CHARACTERS = 2000
_MAX_SUBJECT_CHARACTERS = 1000

_REFERENCE = re.compile(r"\s*\(#\d+\)")
# A host has a dot, unless brackets show that this is an address. `left-pad@1.3.0` has none.
_AT_HOST = r"(?<=\S)@(?:[\w-]+(?:\.[\w-]+)*\.[^\W\d]|\[?\d+(?:\.\d+){3}|[\w-]+>|localhost)"
_NAME_AND_ADDRESS = re.compile(
    rf"""(?:(?:"[^"]*"|[^\Wa-z]\S*),? )*(?=[<(])\S+{_AT_HOST}\S*|\S+{_AT_HOST}\S*"""
)
# Trailers such as `Signed-off-by:` name people, not code.
_NAMES_PEOPLE = re.compile(rf"^[\s*>-]*+(?:\w+(?:-\w+)+|cc|authors?|reviewers?): |{_AT_HOST}", re.I)
_THANKS = re.compile(r"\b(?:[Tt]hanks|Thank you|(?:Patch|Reported|Reviewed) by)\b.*(?:\n.+)*")
_CAPITALISED_WORDS = re.compile(r"\b[^\Wa-z\d_][\w'.-]*+(?: [^\Wa-z\d_][\w'-]*+\.?){1,3}")


class Message(NamedTuple):
    """The first commit's `parent` is None."""

    commit: str
    parent: str | None
    subject: str
    body: str


def newest(top: str, revision: str, count: int) -> tuple[list[str], set[str]]:
    """The commits up to `revision`, newest first and without merges, and the words of authors' names."""
    listing = git.read(
        top, "rev-list", "--no-merges", f"--max-count={count}", "--format=by %an", revision, "--"
    )
    lines = listing.decode(errors="replace").split("\n")
    names = (line.split()[1:] for line in set(lines[1::2]))
    commits = [line.removeprefix("commit ") for line in lines[:-1:2]]
    return commits, {word for name in names if len(name) > 1 for word in name}


def messages(top: str, commits: list[str], authors: Collection[str]) -> Iterator[Message]:
    """Without trailers, thanks, mail addresses and authors' names. One that holds a private key is empty."""
    options = ["--no-walk=unsorted", "--stdin", "--encoding=UTF-8", "--format=%P%n%B%x00"]
    listing = git.read(top, "rev-list", *options, stdin="\n".join(commits).encode()) if commits else b""
    for record in listing.split(b"\0")[:-1]:
        header, parent, text = record.lstrip().decode(errors="replace").split("\n", 2)
        subject, body = _cleaned("" if secrets.holds_private_key(record) else text, authors)
        yield Message(header.removeprefix("commit "), parent or None, subject, body)


def _cleaned(text: str, authors: Collection[str]) -> tuple[str, str]:
    """A subject and a body. A line of the body with an address usually names a person, so all of it goes."""
    first, *rest = text.strip()[: 2 * MAX_BODY_CHARACTERS].splitlines() or [""]
    if len(first) > _MAX_SUBJECT_CHARACTERS:
        first = ""
    lines = [
        _NAME_AND_ADDRESS.sub("", first) if "@" in first else first,
        *(
            line.rstrip()
            for line in rest
            if not ((":" in line or "@" in line) and _NAMES_PEOPLE.search(line))
        ),
    ]

    def without_author(match: re.Match[str]) -> str:
        words = match[0].split()
        others = [word for word in words if word.rstrip(".") not in authors]
        return " ".join(others if len(words) - len(others) > 1 else words)

    subject, _, body = _CAPITALISED_WORDS.sub(without_author, _THANKS.sub("", "\n".join(lines))).partition(
        "\n\n"
    )
    return _REFERENCE.sub("", " ".join(subject.split())), body.strip()[:MAX_BODY_CHARACTERS]
