"""What the index remembers of each file, and how it tells that a file has changed."""

import os

import xxhash

from runtime.repo import walking
from runtime.repo.passages import find_bounds
from runtime.repo.survey import UNSETTLED

PLAIN, TEST, GENERATED = ROLES = range(1, 4)
FIELDS = ("path", "stamp", "digest", "size", "role", "bounds")
_BYTES_A_PASSAGE = 8


class Entry:
    """A file's passages. The text stays in the file, and `digest` says whether it is still the same."""

    __slots__ = FIELDS

    def __init__(self, path: str, stamp: int, digest: int, size: int, role: int, bounds: bytes) -> None:
        self.path, self.stamp, self.digest = path, stamp, digest
        self.size, self.role, self.bounds = size, role, bounds

    @property
    def passages(self) -> int:
        return len(self.bounds) // _BYTES_A_PASSAGE

    def ranges(self) -> list[tuple[int, int]]:
        offsets = memoryview(self.bounds).cast("I")
        return list(zip(offsets[::2], offsets[1::2], strict=True))

    def describes(self, source: bytes) -> bool:
        return self.digest == xxhash.xxh3_64_intdigest(source)

    def texts(self, root: str) -> list[str]:
        """The passages as the ranker reads them. The path comes last, where it hides no declaration."""
        source, place = walking.read_source(root, self.path), os.path.splitext(self.path)[0]
        if not self.describes(source):  # It was edited a moment ago, so the next search reads it again.
            self.stamp, self.digest = UNSETTLED, 0
        return [f"{source[start:end].decode(errors='replace')}\n{place}" for start, end in self.ranges()]


def describe(path: str, source: bytes) -> Entry:
    role = GENERATED if walking.is_generated(path, source) else TEST if walking.is_test(path) else PLAIN
    # Generated files are large and rarely the answer, so they are not worth parsing.
    bounds = find_bounds(path, source, by_function=role != GENERATED)
    return Entry(path, UNSETTLED, xxhash.xxh3_64_intdigest(source), len(source), role, bounds)


def read_entry(root: str, path: str) -> Entry:
    return describe(path, walking.read_source(root, path))
