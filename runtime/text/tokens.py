"""The protocol's tokens: runs of letters and decimal digits, each character lower-cased by itself."""

import unicodedata

from runtime.text import roles
from runtime.text.normaliser_kernel import Normaliser

CASE_ROLES = {"Lu": roles.UPPER, "Ll": roles.LOWER, "Nd": roles.DIGIT}


def _describe_with_case(character: str) -> tuple[int, str]:
    category = unicodedata.category(character)
    if category[0] != "L" and category != "Nd":
        return roles.SEPARATOR, ""
    # Only İ has a longer lower case, and its first character is the simple mapping.
    return CASE_ROLES.get(category, roles.CASELESS), character.lower()[0]


def _describe_without_case(character: str) -> tuple[int, str]:
    role, lowered = _describe_with_case(character)
    return (role if role == roles.SEPARATOR else roles.CASELESS), lowered


plain_tokens = Normaliser(_describe_without_case)
split_tokens = Normaliser(_describe_with_case)
