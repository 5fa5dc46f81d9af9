"""How much a query asks for each kind of file, as "tests for the parser" asks for tests."""

from array import array

from runtime.hints.ranker import FEATURES, Ranker
from runtime.hints.ranking_kernel import RankerEngine
from runtime.kernels.buffers import counting
from runtime.lexicon.model import Lexicon
from runtime.repo.features import FILE_KINDS, KIND_FEATURES, KIND_WORDS

FIRST_WORDS = 2
_COSINE, _MEANT = map(FEATURES.index, ["cosine", "name_meant_in_query"])


class KindMeasurer:
    """Each word for a kind is a document, which the query is measured against as against any other."""

    def __init__(self, ranker: Ranker, lexicon: Lexicon | None) -> None:
        self._kinds = [kind for kind, words in KIND_WORDS.items() for _ in words.split()]
        words = " ".join(KIND_WORDS.values()).split()
        self._engine, self._slots = RankerEngine(ranker, lexicon), counting(len(words))
        self._engine.append(words, self._slots, words)

    def __call__(self, query: str) -> "array[float]":
        """A row of KIND_FEATURES for each of FILE_KINDS."""
        values = {kind: {kind: 1.0} for kind in FILE_KINDS}
        words, width = query.split(), len(FEATURES)
        rows = self._engine.features(query, self._slots)
        ends = self._engine.features(" ".join(words[:FIRST_WORDS] + words[-1:]), self._slots)
        for start, kind in zip(range(0, len(rows), width), self._kinds, strict=True):
            # Squared, so that only a near synonym counts for much.
            found = {
                "named": rows[start + _MEANT] ** 2,
                "framing": ends[start + _MEANT] ** 2,
                "cosine": rows[start + _COSINE],
            }
            for name, value in found.items():
                values[kind][f"{kind}.{name}"] = max(values[kind].get(f"{kind}.{name}", 0), value)
        return array("f", [values[kind].get(name, 0) for kind in FILE_KINDS for name in KIND_FEATURES])
