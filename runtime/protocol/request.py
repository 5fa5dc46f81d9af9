"""Decoding and checking what a caller sends."""

from __future__ import annotations

import json

from formats.errors import InputError, brief

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_REQUEST_BYTES = 512 << 20
MAX_LINE_BYTES = 64 << 10  # holds the longest query with every byte escaped
MAX_DOCUMENTS = 1_000_000
MAX_ID_BYTES = 1024
MAX_SNAPSHOT_BYTES = 128
MAX_QUERY_BYTES = 8192
# Unicode's white space. Python's own notion adds U+001C to U+001F.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
# Objects are parsed as tuples of pairs, so that repeated fields can be seen.
JSON_TYPES = {tuple: "an object", list: "an array", str: "a string", int: "a whole number"}

_DOCUMENT_FIELDS = frozenset(("id", "text"))


class Request:
    """A catalog and a query.

    :ivar hinted: the caller's own order, as indexes into `ids`, or None without hints.
    """

    def __init__(self, raw: bytes) -> None:
        fields = _object(
            _parse(raw, MAX_REQUEST_BYTES, "the request"),
            "the request",
            {"snapshot_id", "query", "documents", "hints"},
        )
        self.snapshot_id = _name(fields.get("snapshot_id"), "snapshot_id", MAX_SNAPSHOT_BYTES)
        self.query = _name(fields.get("query"), "query", MAX_QUERY_BYTES)
        self.ids, self.texts = _documents(_typed(fields.get("documents"), list, "documents"))
        self.hinted = None if fields.get("hints") is None else self._hinted(fields["hints"])

    def _hinted(self, value: object) -> list[int]:
        hints = _object(value, "hints", {"snapshot_id", "query", "candidate_ids"})
        for field, own in (("snapshot_id", self.snapshot_id), ("query", self.query)):
            if _text(hints.get(field), f"hints.{field}") != own:
                raise InputError(
                    f"hints.{field} is {brief(hints.get(field))}; expected the request's, {brief(own)}"
                )
        unused = {document_id: index for index, document_id in enumerate(self.ids)}
        order = []
        for candidate in _typed(hints.get("candidate_ids"), list, "hints.candidate_ids"):
            index = unused.pop(_text(candidate, "a hinted id"), None)
            if index is None:
                raise InputError(
                    f"hints.candidate_ids holds {brief(candidate)}, which is unknown or repeated"
                )
            order.append(index)
        return order


class EmptyLineError(InputError):
    """A later line asks for nothing. As in the Go tool, that ends the session."""


class FollowUp:
    """A later line of a session: a cursor or a new query, and perhaps a page size."""

    def __init__(self, raw: bytes) -> None:
        fields = _object(_parse(raw, MAX_LINE_BYTES, "the line"), "the line", {"cursor", "query", "limit"})
        self.cursor = _text(fields.get("cursor"), "cursor")
        self.query = None if fields.get("query") is None else _name(fields["query"], "query", MAX_QUERY_BYTES)
        self.limit: int | None = (
            None if fields.get("limit") is None else _typed(fields["limit"], int, "limit")
        )
        if bool(self.cursor) == bool(self.query):
            error = InputError if self.cursor or fields.keys() - {"limit"} else EmptyLineError
            raise error('a later line of a session needs either "cursor" or "query", and not both')
        if self.limit is not None and self.limit < 1:
            raise InputError(f"limit is {brief(self.limit)}; expected 1 or more")


def _parse(raw: bytes, limit: int, name: str) -> object:
    def refuse_constant(constant: str) -> None:
        raise ValueError(f"{constant} is not a JSON value")

    if len(raw) > limit:
        raise InputError(f"{name} is above the limit of {limit:,} bytes")
    if not raw or raw.isspace():
        raise InputError(f"{name} is empty; expected JSON on standard input (see --help)")
    try:
        return json.loads(
            raw.decode("utf-8-sig", "replace"), object_pairs_hook=tuple, parse_constant=refuse_constant
        )
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not one JSON value in UTF-8: {error}") from None


def _documents(documents: list[Any]) -> tuple[list[str], list[str]]:
    if not 0 < len(documents) <= MAX_DOCUMENTS:
        raise InputError(f"the request has {len(documents):,} documents; expected 1 to {MAX_DOCUMENTS:,}")
    texts: dict[str, str] = {}
    for document in documents:
        try:
            fields = _object(document, "it", _DOCUMENT_FIELDS)
            document_id = _name(fields.get("id"), "its id", MAX_ID_BYTES)
            if document_id in texts:
                raise InputError(f"its id, {brief(document_id)}, is already used")
            texts[document_id] = _typed(fields.get("text"), str, "its text")
        except InputError as error:
            raise InputError(f"documents[{len(texts)}]: {error}") from None
    return list(texts), list(texts.values())


def _object(value: object, name: str, known: set[str] | frozenset[str]) -> dict[str, Any]:
    """An object's fields. Names match in any letter case, and the last value that is not null counts."""
    pairs = _typed(value, tuple, name)
    fields = dict(pairs)
    if len(fields) == len(pairs) and known.issuperset(fields):
        return fields
    if unknown := [key for key in fields if key.casefold() not in known]:
        raise InputError(
            f"{name} has an unknown field {brief(unknown[0])}; expected {', '.join(sorted(known))}"
        )
    return {key.casefold(): item for key, item in pairs if item is not None}


def _typed(value: object, kind: type, name: str) -> Any:
    """A value of one JSON type. Null stands for that type's empty value."""
    if type(value) is kind:
        return value
    if value is not None:
        raise InputError(
            f"{name} is {JSON_TYPES.get(type(value)) or brief(value)}; expected {JSON_TYPES[kind]}"
        )
    return kind()


def _text(value: object, name: str) -> str:
    text: str = _typed(value, str, name)
    # Half a surrogate pair becomes U+FFFD, so that what we echo is valid Unicode.
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _name(value: object, name: str, max_bytes: int) -> str:
    if type(value) is str and value.isascii() and len(value) <= max_bytes and value.strip():
        return value  # the usual case, once for every document
    text = _text(value, name)
    if not text.strip(WHITE_SPACE):
        raise InputError(f"{name} is missing or blank")
    if len(text.encode()) > max_bytes:
        raise InputError(f"{name} has {len(text.encode()):,} bytes; the limit is {max_bytes:,}")
    return text
