"""From a name's matched letters back to the characters of its text. The index does not keep their places."""

from __future__ import annotations

import cython
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.labels.accumulator_kernel import Accumulators
from cython.cimports.runtime.labels.letters_kernel import Letters

from runtime.labels.spellings import original_spans, respelt


class Highlighter:
    def __init__(self, found: Accumulators) -> None:
        self.found, self.letters, self.marks = found, Letters(), Records(1)

    def spans(self, number: int, text: str) -> tuple[tuple[int, int], ...]:
        """Ordered (start, stop) ranges that do not touch, for a name and the text that it was made from."""
        if not self.found.of(number).letters:
            return ()
        name = self.found.index.name(number)
        if name.is_even:
            letters = self.letters.lay_out(self.found.index.codes_of(name), name.letters)
        else:
            letters = self.letters.read(respelt(text) if name.is_respelt else text)
        self.marks.size = 0
        is_matched = cython.cast("char*", self.marks.push(name.letters))
        self.found.mark(number, is_matched)
        spans, start, stop = [], 0, 0
        for i in range(min(self.letters.size, name.letters)):
            if is_matched[i]:
                if letters[i].start > stop:
                    if stop:
                        spans.append((start, stop))
                    start = letters[i].start
                stop = letters[i].stop
        if stop:
            spans.append((start, stop))
        return original_spans(text, tuple(spans)) if name.is_respelt else tuple(spans)
