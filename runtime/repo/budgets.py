"""How much an answer may hold, and how much of a model's context a text takes."""

import math
from numbers import Integral

from formats.errors import InputError, brief

BYTES_A_TOKEN = 3.6  # Tokenisers differ. The usual ones put about four bytes of code in a token.
MAX_RESULTS = 200
MIN_TOKENS, MAX_TOKENS = 50, 100_000


def tokens_in(text: str) -> int:
    """With the line end after it."""
    return math.ceil((len(text.encode(errors="replace")) + 1) / BYTES_A_TOKEN)


def checked_tokens(tokens: object) -> int:
    if not isinstance(tokens, Integral) or not MIN_TOKENS <= int(tokens) <= MAX_TOKENS:
        raise InputError(
            f"tokens is {brief(tokens)}; expected a whole number from {MIN_TOKENS} to {MAX_TOKENS:,}"
        )
    return int(tokens)
