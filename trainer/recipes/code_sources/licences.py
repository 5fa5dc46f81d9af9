"""Reads a package's licence from its own metadata, and says whether it is permissive."""

import email
import json
import re

from formats.errors import InputError

_METADATA = re.compile(
    r"[^/]+\.dist-info/METADATA|package/package\.json|(?:usr/share/doc/[^/]+|debian)/copyright"
)
_PERMISSIVE = re.compile(
    r"\b(?:MIT|Expat|0?BSD|Apache|ISCL?|PSF|Python Software Foundation|zlib|Boost|BSL|HPND|Unlicense|CC0"
    r"|WordNet3\.0|public.domain)\b",
    re.IGNORECASE,
)
_RESTRICTIVE = re.compile(
    r"GPL|General Public|\bMPL\b|Mozilla Public|\bEPL\b|CDDL|CC[- ]BY-(?:SA|NC)|BUSL|SSPL|Proprietary"
)
# Where metadata gives a licence's text in place of its name, these phrases identify it.
_PHRASES = {
    "PYTHON SOFTWARE FOUNDATION LICENSE": "PSF-2.0",
    "Apache License": "Apache-2.0",
    "Redistribution and use in source and binary forms": "BSD",
    "Permission is hereby granted, free of charge": "MIT",
    "Permission to use, copy, modify": "ISC or HPND",
}
_MAX_NAME_CHARACTERS = 100


def is_metadata(path: str) -> bool:
    return _METADATA.fullmatch(path) is not None


def declared(path: str, content: bytes) -> str:
    """The licence that a wheel's METADATA, a package.json or a Debian copyright file declares."""
    text = content.decode(errors="replace")
    if path.endswith(".json"):
        return str(json.loads(text).get("license", ""))
    if path.endswith("METADATA"):
        fields = email.message_from_string(text)
        classifiers = fields.get_all("Classifier", [])
        named = [line.rpartition(" :: ")[2] for line in classifiers if line.startswith("License ::")]
        text = fields.get("License-Expression") or " or ".join(named) or fields.get("License", "")
    elif main := re.search(r"^Files:\s+\*\s*$.*?^License: *(.+?)$", text, re.MULTILINE | re.DOTALL):
        # Debian names some licences after their project, as it does Go's.
        text = main[1] if is_permissive(main[1]) or _RESTRICTIVE.search(main[1]) else text
    return text.strip() if len(text) <= _MAX_NAME_CHARACTERS else identify(text)


def identify(text: str) -> str:
    """The first permissive licence whose words a licence file has, or nothing."""
    text = " ".join(text.split())
    return min(
        ((text.find(phrase), name) for phrase, name in _PHRASES.items() if phrase in text), default=(0, "")
    )[1]


def is_permissive(licence: str) -> bool:
    return bool(_PERMISSIVE.search(licence)) and not _RESTRICTIVE.search(licence)


def require_permissive(package: str, licence: str) -> None:
    if not is_permissive(licence):
        raise InputError(f"{package} declares {licence!r}, not a permissive licence; remove its pin")


def has_restrictive_header(source: bytes) -> bool:
    """Whether a file states terms of its own that are not permissive, as a bundled one may."""
    return _RESTRICTIVE.search(source[:1000].decode(errors="replace")) is not None
