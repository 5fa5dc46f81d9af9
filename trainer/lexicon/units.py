"""A new language's first units, from its text alone: stems, or the pieces of an unspaced script."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterable

import sentencepiece

from formats.lexicon import LEAD_BYTES, MAX_UNIT_BYTES
from runtime.lexicon.units_kernel import MAX_ENDING_LETTERS, MIN_STEM_LETTERS, UNKNOWN, Units
from runtime.text.folding import is_unspaced
from trainer.lexicon.packing import Entries, Entry, pack

ENDINGS = 60
# A stem this long and this rare is read as a compound, if it can be.
COMPOUND_LETTERS, COMPOUND_COUNT = 8, 3
PIECES_FOR_EACH_RUN, MAX_PIECES = 0.25, 12_000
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
    """A unigram model of the distinct runs. Counting each once keeps common words apart from particles."""
    parts = sorted({part for run in runs for part in _JAPANESE_JOINT.split(run) if part})
    file, size = io.BytesIO(), min(int(PIECES_FOR_EACH_RUN * len(parts)), MAX_PIECES)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(parts),
        model_writer=file,
        vocab_size=size + len(set("".join(parts))) + 3,
        hard_vocab_limit=False,
        character_coverage=1.0,
        max_sentencepiece_length=10,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        num_threads=1,
        minloglevel=2,
    )
    model = sentencepiece.SentencePieceProcessor(model_proto=file.getvalue())
    pieces = (
        number
        for number in range(len(model))
        if not model.is_control(number) and not model.is_unknown(number)
    )
    return {model.id_to_piece(number).encode(): Entry(-model.get_score(number)) for number in pieces}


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
        stem: Entry(math.log(total / count))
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
