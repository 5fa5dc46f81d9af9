"""The body of an encoder: a word table, a character table and their weights. See docs/encoder.md."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.fields import Fields
    from formats.tensor import Tensor

PRECISIONS = ("int8", "ternary")
MAX_WIDTH = 1024
WIDTH_STEP = 8
MAX_CURVE = 512
# A stored weight is a byte, and this byte stands for 1.
UNIT_WEIGHT = 64
# Keeps every product of factors inside the range of 32-bit floats.
FACTOR_RANGE = (1e-6, 1e3)
MAX_CUTOFFS = 16
POLARITY_WIDTH = 32
POLARITY_STEP = 1 / 512

_FACTORS = ("word_step", "gram_norm", "unknown_document_weight", "unknown_query_weight")
_CUTOFFS = ("cutoff", "cutoff_growth")
# Optional fields, each with the value that its absence stands for.
_DEFAULTS = {"fits_menu": False, "meaning_gain": 1.0, "overrule_margin": 0.0, "suggestions": {}}
_TENSORS = (
    "hashes",
    "words",
    "word_scales",
    "document_weights",
    "query_weights",
    "grams",
    "gram_scales",
    "positions",
    "repeats",
)


class PolaritySchema:
    """Which side of a pair of opposites each known word takes: `rows[row] * scales[row] * POLARITY_STEP`.

    :ivar negation: a word negates the next one as far as it points this way.
    """

    def __init__(self, fields: Fields, words: int) -> None:
        self.rows = fields.tensor("rows", PRECISIONS, [words, POLARITY_WIDTH])
        self.scales = fields.tensor("scales", "uint8", [words])
        self.negation = fields.tensor("negation", "fp32", [POLARITY_WIDTH])
        if not all(-10 <= value <= 10 for value in self.negation.view()):
            raise fields.refusal("negation", "out of range", "values from -10 to 10")


class EncoderSchema:
    """A validated encoder body.

    :ivar hashes: the vocabulary, as rising 32-bit word hashes; a word's place is its row.
    :ivar words: a known word means `words[row] * word_scales[row] * word_step`.
    :ivar grams: an unknown word means the sum of `grams[b] * gram_scales[b]` over the buckets of its
        character n-grams, brought to length `gram_norm`. With no rows, it means nothing.
    :ivar sketch_width: the width of the weightless spelling part, which has length 1 for every word.
    :ivar document_weights: each known word's weight in a document; empty when all are 1.
    :ivar query_weights: the same in a query.
    :ivar positions: the weight of a document's first, second... distinct word; the last holds onward.
    :ivar repeats: the weight of a word that occurs once, twice...; the last holds onward.
    :ivar cutoff: a suggestion among n items needs a cosine of `1 - (1 - cutoff) / n ** cutoff_growth`.
    :ivar short_cutoffs: a `cutoff` and a `cutoff_growth` for queries of one word, of two words and so on.
    :ivar fits_menu: its whole texts were fitted to one menu, so a search should trust their cosines alone.
    :ivar overrule_margin: the lead in cosine that puts a label before a better match of letters; 0 is never.
    :ivar taught: the CRC-32 of each normalised search that may overrule; without it, any well-spelt one may.
    :ivar meaning_gain: what label search, which matches letters by itself, multiplies every meaning by.
    :ivar suggestions: the coefficients of a label suggestion's features; empty for the bundled ones.
    """

    def __init__(self, fields: Fields) -> None:
        self.hashes = fields.tensor("hashes", "uint32", [None])
        size = self.hashes.shape[0]
        self.words = fields.tensor("words", PRECISIONS, [size, None])
        self.word_scales = fields.tensor("word_scales", "uint8", [size])
        self.document_weights = _weights(fields, "document_weights", size)
        self.query_weights = _weights(fields, "query_weights", size)
        self.meaning_width = self.words.shape[1]
        self.grams = fields.tensor("grams", self.words.dtype, [None, self.meaning_width])
        self.gram_scales = fields.tensor("gram_scales", "uint8", [self.grams.shape[0]])
        self.sketch_width = fields.integer("sketch_width", 0, MAX_WIDTH)
        self.positions = _curve(fields, "positions")
        self.repeats = _curve(fields, "repeats")
        self.word_step = fields.number("word_step", *FACTOR_RANGE)
        self.gram_norm = fields.number("gram_norm", *FACTOR_RANGE)
        self.unknown_document_weight = fields.number("unknown_document_weight", *FACTOR_RANGE)
        self.unknown_query_weight = fields.number("unknown_query_weight", *FACTOR_RANGE)
        self.cutoff = fields.number("cutoff", -1.0, 1.0)
        self.cutoff_growth = fields.number("cutoff_growth", 0.0, 1.0)
        self.fits_menu = "fits_menu" in fields and fields.flag("fits_menu")
        self.meaning_gain = fields.number("meaning_gain", 0.1, 10.0) if "meaning_gain" in fields else 1.0
        self.overrule_margin = (
            fields.number("overrule_margin", 0.0, 2.0) if "overrule_margin" in fields else 0.0
        )
        self.short_cutoffs = _short_cutoffs(fields) if "short_cutoffs" in fields else None
        self.taught = fields.tensor("taught", "uint32", [None]) if "taught" in fields else None
        self.polarity = PolaritySchema(fields.map("polarity"), size) if "polarity" in fields else None
        self.suggestions = fields.named_numbers("suggestions")
        self.width = self.meaning_width + self.sketch_width
        if not 0 < self.width <= MAX_WIDTH or self.width % WIDTH_STEP:
            raise fields.refusal(
                "words",
                f"{self.width} wide with the sketch",
                f"a multiple of {WIDTH_STEP} up to {MAX_WIDTH}",
            )

    @property
    def nbytes(self) -> int:
        """Every learned byte: tables, vocabulary, scales, weights, and four for each number."""
        tensors = [*self._tensors().values(), *(vars(self.polarity).values() if self.polarity else ())]
        numbers = len(_FACTORS + _CUTOFFS) + (self.meaning_gain != 1) + len(self.suggestions)
        return sum(len(tensor.data) for tensor in tensors) + 4 * numbers

    def to_map(self) -> dict[str, object]:
        body: dict[str, object] = {name: tensor.to_map() for name, tensor in self._tensors().items()}
        body |= {name: getattr(self, name) for name in ("sketch_width", *_FACTORS, *_CUTOFFS)}
        body |= {
            name: getattr(self, name) for name, absent in _DEFAULTS.items() if getattr(self, name) != absent
        }
        if self.polarity:
            body["polarity"] = {name: tensor.to_map() for name, tensor in vars(self.polarity).items()}
        return body

    def _tensors(self) -> dict[str, Tensor]:
        return {
            name: tensor for name in (*_TENSORS, "short_cutoffs", "taught") if (tensor := getattr(self, name))
        }


def _short_cutoffs(fields: Fields) -> Tensor:
    cutoffs = fields.tensor("short_cutoffs", "fp32", [None, 2])
    values = cutoffs.view()
    if (
        len(values) > 2 * MAX_CUTOFFS
        or any(abs(value) > 1 for value in values)
        or any(growth < 0 for growth in values[1::2])
    ):
        raise fields.refusal(
            "short_cutoffs", "out of range", f"up to {MAX_CUTOFFS} cutoffs and their growths"
        )
    return cutoffs


def _weights(fields: Fields, key: str, size: int) -> Tensor:
    weights = fields.tensor(key, "uint8", [None])
    if weights.shape[0] not in (0, size):
        raise fields.refusal(key, f"{weights.shape[0]} long", f"0 or {size} weights")
    return weights


def _curve(fields: Fields, key: str) -> Tensor:
    curve = fields.tensor(key, "uint8", [None])
    if not 0 < curve.shape[0] <= MAX_CURVE:
        raise fields.refusal(key, f"{curve.shape[0]} long", f"1 to {MAX_CURVE} weights")
    return curve
