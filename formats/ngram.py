"""The body of an `ngram` model: counts, mixing factors and a log's queries. See docs/model-files.md."""

from __future__ import annotations

from formats.fields import Fields
from formats.tensor import Tensor

ORDER = 13
MAX_ENTRIES = 2**25
MAX_QUERY_BYTES = 512

# An entry's mark is a count code in the low six bits, and two flags.
CODE_MASK = 0x3F
LAST_SIBLING = 0x40
HAS_SUCCESSORS = 0x80
COUNT_VALUES = (*range(1, 32), *range(32, 64, 2), *range(64, 128, 8), *range(128, 256, 16), 255)
MARK_COUNTS = tuple(COUNT_VALUES[mark & CODE_MASK] for mark in range(256))

# A row of factors: the concentration, the odds of three discounts, and the weight of recency.
FACTORS_PER_ROW = 5
# A factor is stored as a signed byte, an exponent and a mantissa of four bits each. Index this with it.
FACTOR_VALUES = tuple((16 + code % 16) * 2.0 ** (code // 16 - 4) for code in (*range(128), *range(-128, 0)))
GROUP_ROWS = 16 * 8 * 8
# This much probability is always spread evenly, so no byte costs over 24 bits.
UNIFORM_SHARE = 2.0**-16

# What chooses rows: the level of a number (63 stands for all above it), and the class of a byte.
LEVELS = tuple(sum(number >= bound for bound in (1, 2, 3, 4, 6, 11, 24)) for number in range(64))
WORD_CLASSES = 3  # the first three make up words
_CLASSES = (
    b"abcdefghijklmnopqrstuvwxyz",
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    bytes(range(128, 256)),
    b"0123456789",
    b" ",
    b"\t\n\r",
    b"\"'([{<.",
    bytes(range(128)),
)
BYTE_CLASSES = tuple([byte in members for members in _CLASSES].index(True) for byte in range(256))

# The neural base is a transformer with these matrices, and no biases or gains.
LAYERS, WIDTH, HEADS, WINDOW = 2, 128, 4, 64
_LAYER_SHAPES = {
    **dict.fromkeys(("query", "key", "value", "merge"), (WIDTH, WIDTH)),
    "expand": (WIDTH, 4 * WIDTH),
    "contract": (4 * WIDTH, WIDTH),
}
NEURAL_SHAPES = {
    "bytes": (256, WIDTH),
    "places": (WINDOW, WIDTH),
    **{f"{name}{layer}": shape for layer in range(LAYERS) for name, shape in _LAYER_SHAPES.items()},
    "output": (WIDTH, 256),
}


class Trie:
    """The n-grams, shortest first and then in byte order. The runtime checks its shape as it indexes it."""

    def __init__(self, symbols: bytes, marks: bytes) -> None:
        self.symbols = symbols
        self.marks = marks

    @classmethod
    def from_fields(cls, fields: Fields) -> Trie:
        symbols, marks = fields.take("symbols", bytes), fields.take("marks", bytes)
        if not 1 <= len(symbols) <= MAX_ENTRIES:
            raise fields.refusal("symbols", f"{len(symbols):,} bytes", f"1 to {MAX_ENTRIES:,}")
        if len(marks) != len(symbols):
            raise fields.refusal("marks", f"{len(marks):,} bytes", f"{len(symbols):,}, one for each symbol")
        return cls(symbols, marks)

    def to_map(self) -> dict[str, object]:
        return {"symbols": self.symbols, "marks": self.marks}


class QueryLog:
    """Whole queries, each ended by a newline, with their counts.

    :ivar novelty: the number of searches that the n-grams stand for, beside the counted ones.
    """

    def __init__(self, lines: bytes, counts: Tensor, novelty: float) -> None:
        self.lines = lines
        self.counts = counts
        self.novelty = novelty

    @classmethod
    def from_fields(cls, fields: Fields) -> QueryLog:
        lines = fields.take("lines", str).encode()
        if lines and not lines.endswith(b"\n"):
            raise fields.refusal("lines", "unfinished", "a newline after each query")
        counts = fields.tensor("counts", "fp32", [lines.count(b"\n")])
        if min(counts.view(), default=1) <= 0:
            raise fields.refusal("counts", "zero or negative", "positive counts")
        return cls(lines, counts, fields.number("novelty", 1e-3))

    def to_map(self) -> dict[str, object]:
        return {"lines": self.lines.decode(), "counts": self.counts.to_map(), "novelty": self.novelty}


class NeuralBase:
    """Each matrix as int8 codes and one scale a row."""

    def __init__(self, matrices: dict[str, tuple[Tensor, Tensor]]) -> None:
        self.matrices = matrices

    @classmethod
    def from_fields(cls, fields: Fields) -> NeuralBase:
        matrices = {}
        for name, shape in NEURAL_SHAPES.items():
            matrix = fields.map(name)
            scales = matrix.tensor("scales", "fp32", shape[:1])
            if max(map(abs, scales.view())) > 1:
                raise matrix.refusal("scales", "too large", "1 at most")
            matrices[name] = matrix.tensor("codes", "int8", shape), scales
        return cls(matrices)

    def to_map(self) -> dict[str, object]:
        return {
            name: {"codes": codes.to_map(), "scales": scales.to_map()}
            for name, (codes, scales) in self.matrices.items()
        }


class NgramBody:
    """`fixed` holds the factors for reading with the table alone, and `adaptive` those for the caches too."""

    def __init__(
        self,
        trie: Trie,
        fixed: Tensor,
        adaptive: Tensor,
        log: QueryLog | None = None,
        neural: NeuralBase | None = None,
    ) -> None:
        self.trie = trie
        self.fixed = fixed
        self.adaptive = adaptive
        self.log = log
        self.neural = neural

    @classmethod
    def from_fields(cls, fields: Fields) -> NgramBody:
        if "log" in fields and "neural" in fields:
            raise fields.refusal("neural", "beside a query log", "one or the other")
        return cls(
            Trie.from_fields(fields.map("trie")),
            fields.tensor("fixed", "int8", [None, FACTORS_PER_ROW]),
            fields.tensor("adaptive", "int8", [None, FACTORS_PER_ROW]),
            QueryLog.from_fields(fields.map("log")) if "log" in fields else None,
            NeuralBase.from_fields(fields.map("neural")) if "neural" in fields else None,
        )

    def to_map(self) -> dict[str, object]:
        return {name: part.to_map() for name, part in vars(self).items() if part is not None}
