"""A new language's first units, from its text alone: stems, or the pieces of an unspaced script."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import sentencepiece

from formats.lexicon import LEAD_BYTES, MAX_UNIT_BYTES
from runtime.lexicon.units_kernel import MAX_ENDING_LETTERS, MIN_STEM_LETTERS, UNKNOWN, Units
from runtime.text.folding import is_unspaced
from trainer.lexicon.packing import Entries, UnitEntry, pack

ENDINGS = 60
# A stem this long and this rare is read as a compound, if it can be.
COMPOUND_LETTERS, COMPOUND_COUNT = 8, 3
MAX_PIECES, MAX_PIECE_LETTERS, MIN_RUNS = 12_000, 10, 2
ENOUGH_RUNS = 5000  # for a unigram model, which finds almost no pieces in fewer
SCRIPT_SHARE = 0.002

# Katakana spells whole loanwords, and a Japanese word starts where hiragana ends.
_JAPANESE_JOINT = re.compile(r"(?<=[ぁ-ゟ])(?=[^ぁ-ゟー])|(?<=[゠-ヿ])(?=[^゠-ヿ])|(?<=[^゠-ヿ])(?=[゠-・])")


def script_of(texts: Iterable[bytes]) -> bytes:
    """The bytes that start the letters of these texts, or none if they are mostly Latin."""
    counts = Counter(b"".join(texts))
    others = sum(counts[byte] for byte in LEAD_BYTES)
    latin = sum(counts[byte] for byte in range(ord("a"), ord("z") + 1))
    return bytes(byte for byte in LEAD_BYTES if 4 * others > latin and counts[byte] > SCRIPT_SHARE * others)


def first_units(texts: Iterable[bytes], script: bytes) -> tuple[Entries, bool]:
    """Units without translations, and whether their script is unspaced."""
    counts = Counter(word for text in texts for word in text.decode().split())
    own = {
        word: count for word, count in counts.items() if word.isascii() != bool(script) and not word.isdigit()
    }
    unspaced = 2 * sum(is_unspaced(word[0]) for word in own) > len(own)
    return (_pieces(own) if unspaced else _stems(own)), unspaced


def _pieces(runs: dict[str, int]) -> Entries:
    """The pieces that several runs share. Counting each run once keeps common words apart from particles."""
    parts = sorted({part for run in runs for part in _JAPANESE_JOINT.split(run) if part})
    file = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(parts),
        model_writer=file,
        model_type="unigram" if len(parts) > ENOUGH_RUNS else "bpe",
        vocab_size=MAX_PIECES + len(set("".join(parts))),
        hard_vocab_limit=False,
        character_coverage=1.0,
        max_sentencepiece_length=MAX_PIECE_LETTERS,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        num_threads=1,
        minloglevel=2,
    )
    model = sentencepiece.SentencePieceProcessor(model_proto=file.getvalue())
    pieces = set(map(model.id_to_piece, range(len(model))))
    spans = (part[start:stop] for part in parts for start, stop in _spans(len(part)))
    counts = Counter(span for span in spans if span in pieces)
    total = counts.total()
    return {
        piece.encode(): UnitEntry(math.log(total / count))
        for piece, count in counts.items()
        if count >= MIN_RUNS or len(piece) == 1
    }


def _spans(length: int) -> Iterator[tuple[int, int]]:
    return (
        (start, stop)
        for start in range(length)
        for stop in range(start + 1, min(start + MAX_PIECE_LETTERS, length) + 1)
    )


def _stems(words: dict[str, int]) -> Entries:
    endings = _endings(words)
    stem_of = {
        word: min((stem for stem, ending in _cuts(word) if ending in endings), key=len, default=word)
        for word in words
    }
    counts: Counter[str] = Counter()
    for word, count in words.items():
        counts[stem_of[word]] += count
    total = counts.total()
    stems = {
        stem: UnitEntry(math.log(total / count))
        for stem, count in counts.items()
        if len(stem.encode()) <= MAX_UNIT_BYTES
    }
    entries = {
        stem.encode(): entry
        for stem, entry in stems.items()
        if len(stem) < COMPOUND_LETTERS or counts[stem] >= COMPOUND_COUNT
    }
    units = Units(pack(entries, unspaced=False))
    whole = {stem_of[word] for word in words if _is_no_compound(units.split(word.encode())[1])}
    return entries | {stem.encode(): stems[stem] for stem in whole & stems.keys()}


def _is_no_compound(pieces: list[tuple[int, int, int]]) -> bool:
    return len(pieces) < 2 or any(unit == UNKNOWN for _, _, unit in pieces)


def _endings(words: Iterable[str]) -> set[str]:
    """The endings that most often follow a start which also goes on in another way, or is a word."""
    next_letters = {(stem, ending[:1]) for word in words for stem, ending in [*_cuts(word), (word, "")]}
    branches = Counter(stem for stem, _ in next_letters)
    uses = Counter(ending for word in words for stem, ending in _cuts(word) if branches[stem] > 1)
    return {ending for ending, count in uses.most_common(ENDINGS) if count > 2}


def _cuts(word: str) -> list[tuple[str, str]]:
    first = max(MIN_STEM_LETTERS, len(word) - MAX_ENDING_LETTERS, len(word) // 2 + 1)
    return [(word[:place], word[place:]) for place in range(first, len(word))]
