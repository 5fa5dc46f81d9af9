"""The body of a lexicon: for each language, its units and their English words. See docs/lexicon.md."""

from __future__ import annotations

from formats.tensor import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from formats.fields import Fields

MAX_LANGUAGES = 32
MAX_NAME_LETTERS = 16
MAX_UNIT_BYTES = 64
MAX_TARGETS = 4
MAX_ENGLISH_WORDS = 2**16
COST_STEPS = 8  # to a nat
FULL_WEIGHT = 15
PROFILE_BUCKETS = 8192
JARGON = "en"  # the name of the table that reads English text
LEAD_BYTES = range(0xC2, 0xF5)

# A cue is the top of a word's hash, then four bits: its odds of being foreign, in nats, plus NEUTRAL_CUE.
CUE_BITS = 4
NEUTRAL_CUE = 4
CUE_MASK = 2**CUE_BITS - 1


class Reversals:
    """How a language undoes a verb with a word of its own.

    :ivar before: the units that reverse a verb which they precede; `after` are those that follow theirs.
    :ivar reverses: for a form of an English verb, such as `blocked`, its reverse, such as `unblock`.
    :ivar usual: the reverses that English really uses; `undownload` is not among them.
    """

    def __init__(
        self,
        before: frozenset[bytes],
        after: frozenset[bytes],
        reverses: dict[bytes, bytes],
        usual: frozenset[bytes],
    ) -> None:
        self.before, self.after, self.reverses, self.usual = before, after, reverses, usual

    @classmethod
    def read(cls, fields: Fields) -> Reversals:
        before, after = (frozenset(fields.take(name, bytes).splitlines()) for name in ("before", "after"))
        verbs, reverses, usual = (
            _words(fields, name).split(b"\n")[:-1] for name in ("verbs", "reverses", "usual")
        )
        if len(verbs) != len(reverses):
            raise fields.refusal("reverses", f"{len(reverses)} lines", f"{len(verbs)}, one for each verb")
        return cls(before, after, dict(zip(verbs, reverses, strict=True)), frozenset(usual))

    def to_map(self) -> dict[str, object]:
        lists = {
            "before": sorted(self.before),
            "after": sorted(self.after),
            "verbs": list(self.reverses),
            "reverses": list(self.reverses.values()),
            "usual": sorted(self.usual),
        }
        return {name: b"\n".join([*lines, b""]) for name, lines in lists.items()}


class LexiconTable:
    """One language. Unit `i` has the next `counts[i]` of `targets` and `weights`, best first.

    :ivar unspaced: its script does not space its words, so a unit may start and end anywhere.
    :ivar units: words, stems, pieces and phrases, each ended by a newline.
    :ivar costs: each unit's negative log probability, in COST_STEPS to a nat.
    :ivar targets: numbers in `english`.
    :ivar weights: the chance of each target, where FULL_WEIGHT is 1.
    :ivar english: words, the commonest first, each ended by a newline.
    """

    def __init__(self, fields: Fields) -> None:
        self.unspaced = fields.flag("unspaced")
        self.units, self.english = fields.take("units", bytes), _words(fields, "english")
        if self.units[-1:] not in b"\n":
            raise fields.refusal("units", "not lines", "each to end with a newline")
        self.size, words = self.units.count(b"\n"), self.english.count(b"\n")
        self.costs = fields.tensor("costs", "uint8", [self.size])
        self.counts = fields.tensor("counts", "uint8", [self.size])
        self.targets = fields.tensor("targets", "uint16", [sum(self.counts.data)])
        self.weights = fields.tensor("weights", "uint8", self.targets.shape)
        if self.counts.data.translate(None, bytes(range(MAX_TARGETS + 1))):
            raise fields.refusal("counts", "too high", f"{MAX_TARGETS} at most")
        if self.weights.data.translate(None, bytes(range(1, FULL_WEIGHT + 1))):
            raise fields.refusal("weights", "out of range", f"1 to {FULL_WEIGHT}")
        if not _are_below(self.targets, words):
            raise fields.refusal("targets", "out of range", f"numbers below {words}")
        self.reversals = Reversals.read(fields.map("reversals")) if "reversals" in fields else None

    def to_map(self) -> dict[str, object]:
        tensors = {name: getattr(self, name).to_map() for name in ("costs", "counts", "targets", "weights")}
        optional = {"reversals": self.reversals.to_map()} if self.reversals else {}
        return {"unspaced": self.unspaced, "units": self.units, "english": self.english} | tensors | optional


class LexiconSchema:
    """A validated lexicon body.

    :ivar scripts: for each language, the bytes that start its letters in UTF-8; none for Latin letters.
    :ivar tables: for each language, its table, or the SHA-256 of the bundled file that holds it.
    :ivar profiles: for some languages, the cost of each bucket of character n-grams, in COST_STEPS to a nat.
    :ivar cues: rising; they tell whether text in Latin letters is English.
    """

    def __init__(self, fields: Fields) -> None:
        self.cues = fields.tensor("cues", "uint32", [None])
        self.scripts: dict[str, bytes] = {}
        self.profiles: dict[str, bytes] = {}
        self.tables: dict[str, LexiconTable | str] = {}
        languages = fields.map("languages")
        names = languages.keys()
        if not 0 < len(names) <= MAX_LANGUAGES or not all(map(is_language_name, names)):
            raise fields.refusal(
                "languages", "misnamed or too many", f"1 to {MAX_LANGUAGES} names such as ko"
            )
        for name in names:
            language = languages.map(name)
            self.scripts[name] = language.take("script", bytes)
            if self.scripts[name].translate(None, bytes(LEAD_BYTES)):
                raise language.refusal("script", "other bytes", "those that start a character in UTF-8")
            if "profile" in language:
                self.profiles[name] = language.tensor("profile", "uint8", [PROFILE_BUCKETS]).data
            self.tables[name] = language.text("sha256") if "sha256" in language else LexiconTable(language)

    def to_map(self) -> dict[str, object]:
        return body_of(self.cues, self.scripts, self.tables, self.profiles)


def body_of(
    cues: Tensor,
    scripts: dict[str, bytes],
    tables: Mapping[str, LexiconTable | str],
    profiles: Mapping[str, bytes] | None = None,
) -> dict[str, object]:
    languages: dict[str, dict[str, object]] = {
        name: {"script": scripts[name]} | ({"sha256": table} if isinstance(table, str) else table.to_map())
        for name, table in tables.items()
    }
    for name, costs in (profiles or {}).items():
        languages[name]["profile"] = Tensor("uint8", [PROFILE_BUCKETS], costs).to_map()
    return {"cues": cues.to_map(), "languages": languages}


def is_language_name(name: str) -> bool:
    return len(name) <= MAX_NAME_LETTERS and name.isascii() and name.replace("-", "").isalnum()


def _are_below(numbers: Tensor, limit: int) -> bool:
    """Of 16-bit numbers. Reading each would slow start-up, so only those with a high enough byte are read."""
    is_high = numbers.data[1::2].translate(bytes(byte >= limit >> 8 for byte in range(256)))
    values, place = numbers.view(), is_high.find(1)
    while place >= 0 and values[place] < limit:
        place = is_high.find(1, place + 1)
    return place < 0


def _words(fields: Fields, name: str) -> bytes:
    lines: bytes = fields.take(name, bytes)
    if not _are_words(lines):
        raise fields.refusal(name, "not lines", "a word of UTF-8 and a newline in each")
    return lines


def _are_words(lines: bytes) -> bool:
    try:
        lines.decode()
    except UnicodeDecodeError:
        return False
    return lines[-1:] in b"\n" and b" " not in lines and b"\n\n" not in b"\n" + lines
