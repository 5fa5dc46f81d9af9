"""What people add to a query beyond the label: a courtesy, a request, a line number, a longer form."""

import re

# fmt: off
OPENINGS = [
    "please", "pls", "plz", "kindly", "hey", "hi", "can you", "could you", "would you", "can i",
    "let me", "lets", "let's", "help me", "i want to", "i want", "i wanna", "i need to", "i need",
    "i would like to", "i would like", "i'd like to", "i'd like", "how do i", "how can i", "how to",
    "where is", "where's", "where are", "where do i", "where can i find", "where can i", "go to",
    "goto", "jump to", "navigate to", "take me to", "bring me to", "show me", "give me", "get me",
    "find me", "search for", "look for", "looking for", "i'm looking for", "i am looking for",
    "the", "bitte", "por favor", "пожалуйста",
]
ENDINGS = [
    "please", "pls", "plz", "thanks", "thank you", "thx", "for me", "right now", "now", "bitte",
    "por favor", "svp", "пожалуйста", "주세요", "해줘", "해주세요",
]
# fmt: on
VERBS = frozenset(("open", "show", "find", "see", "view", "get", "check"))
_OPENING = re.compile(rf"\s*({'|'.join(OPENINGS)})[ ,]+(?=\w)".replace("'", "['’]"), re.IGNORECASE).match
_ENDING = re.compile(
    rf"(?<=[^\s,])[ ,]+(?:{'|'.join(ENDINGS)})[ .!?]*\Z|(?<=[^\W\d])(?::|#L)\d+(?::\d+)?:?\Z", re.IGNORECASE
).search
FIRST_WORDS = frozenset(re.split("[ ']", phrase)[0] for phrase in OPENINGS)
LAST_WORDS = frozenset(phrase.split()[-1] for phrase in ENDINGS)
_HASH = re.compile(r"(?=\D*\d)[0-9a-f]{8,128}", re.IGNORECASE).fullmatch
_PHONE = re.compile(r"\+?\d[\d ().-]{8,22}").fullmatch

MAX_ENDING = 20  # characters
MAX_FOLDERS = 16  # of a label that a pasted path ends with
SHORT_HASHES = (12, 10, 8, 7, 6)
MAX_DIALLING_DIGITS = 5  # 00 and a country's code


def around_core(query: str) -> tuple[str, str, str] | None:
    """The query cut into an opening, the rest and an ending, if it has one of those. The other is empty."""
    if ending := _ENDING(query, max(0, len(query) - MAX_ENDING)):
        return "", query[: ending.start()], ending[0]
    if opening := _OPENING(query):
        return opening[0], query[opening.end() :], ""
    return None


def without_verb(query: str) -> str:
    """What follows a verb that may only mean "take me to", or "". It is tried if the query finds nothing."""
    verb, _, rest = query.partition(" ")
    return rest if verb.lower() in VERBS else ""


def shorter_forms(query: str) -> list[str]:
    """Of a pasted hash, telephone number or path: what a label may show of it, the longest first."""
    query = query.strip()
    if _PHONE(query) and (query[0] in "+0" or not query.isdigit()):
        digits = re.sub(r"\D", "", query)
        return [f"{trunk}{digits[cut:]} " for cut in range(1, MAX_DIALLING_DIGITS + 1) for trunk in ("", "0")]
    if _HASH(query):
        return (
            [query[:length] for length in SHORT_HASHES if length < len(query)]
            if query.strip("0123456789")
            else []
        )
    parts = re.split(r"[/\\]+", query.strip("/\\"))
    if len(parts) < 3 and query[0] not in "/\\~.":
        return []
    return ["/".join(parts[cut:]) for cut in range(max(1, len(parts) - MAX_FOLDERS), len(parts))]
