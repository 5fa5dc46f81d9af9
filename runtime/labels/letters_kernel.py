# mypy: no-warn-return-any
"""Text to folded letters that know their accent, their word's end and their place in the original."""

from __future__ import annotations

import cython
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.labels.structs import MAX_TERM, Code, Letter, is_digit
from cython.cimports.runtime.text.normaliser_kernel import Normaliser

from runtime.kernels.buffers import Pointer
from runtime.labels import characters

ACCENTS = characters.ACCENTS
DECORATION, SYMBOL, SYLLABLE = map(ord, (characters.DECORATION, characters.SYMBOL, characters.SYLLABLE))
spell, spell_punctuation = characters.spell, characters.spell_punctuation


class Letters:
    """Scratch, which holds the `size` letters of one text from `first` on."""

    def __init__(self) -> None:
        self.records, self.spelt, self.origins = Records(cython.sizeof(Letter)), Records(1), Records(4)

    def read(self, text: str) -> Pointer[Letter]:
        if not self._fill(spell, text) and text:
            self._fill(spell_punctuation, text)
        return self.first

    def lay_out(self, codes: Pointer[int], count: int) -> Pointer[Letter]:
        """The same from the codes of a text that has one character for each letter and each gap."""
        self.first, self.size, place = cython.cast("Letter*", self.records.room(count)), count, 0
        for i in range(count):
            self.first[i] = Letter(codes[i], place, place + 1)
            place += 2 if codes[i] & Code.BEFORE_GAP else 1
        return self.first

    def _fill(self, normaliser: Normaliser, text: str) -> int:
        origins = normaliser.write_traced(text, self.spelt, self.origins)
        self.first = cython.cast("Letter*", self.records.room(self.spelt.size))
        self.size = _decode(self.spelt.data, self.spelt.size, origins, self.first)
        _end_words(self.first, self.size)
        return self.size


def _decode(spelt: bytes, size: int, origins: Pointer[int], out: Pointer[Letter]) -> int:
    """Turn UTF-8 into letters, and the spaces and notes between them into flags."""
    count = flags = i = 0
    while i < size:
        code, origin, ending = spelt[i], origins[i], 0
        if ord("a") <= code <= ord("z") and not flags:  # the usual case, which needs none of the rest
            out[count] = Letter(code, origin, origin + 1)
            count, i = count + 1, i + 1
            continue
        if code == ord(".") and (i == 0 or spelt[i - 1] in b" ,/") and spelt[i + 1] >= ord("a"):
            flags = Code.IS_SYMBOL if count == 0 or out[count - 1].code & Code.BEFORE_GAP else flags
        i += 1
        if code >= 0xC0:
            code &= 0x1F if code < 0xE0 else 0x0F if code < 0xF0 else 0x07
            while spelt[i] & 0xC0 == 0x80:
                code = code << 6 | spelt[i] & 0x3F
                i += 1
        if code == ord(" "):
            # A space that the normaliser put before a capital has that capital's origin.
            ending = Code.ENDS_WORD | (0 if i < size and origins[i] == origin else Code.BEFORE_GAP)
        elif (
            code < 128
            and spelt[i - 1] in b".:,/"
            and flags != Code.IS_SYMBOL
            and not _joins_digits(spelt, i - 1)
        ):
            ending = Code.ENDS_WORD | Code.BEFORE_GAP
        elif code == SYMBOL:
            flags, ending = Code.IS_SYMBOL, Code.ENDS_WORD | Code.BEFORE_GAP
        elif code == SYLLABLE:
            flags, ending = Code.UNSPACED, Code.ENDS_WORD
        elif code <= DECORATION:
            if count and out[count - 1].stop >= origin:
                out[count - 1].stop = origin + 1
                if code <= ACCENTS:
                    out[count - 1].code |= code << Code.ACCENT_SHIFT
        else:
            is_mark_or_jamo = 0xE00 <= code < 0x1800 or 0x3000 <= code < 0x3200
            if is_mark_or_jamo and count and not out[count - 1].code & Code.ENDS_WORD:
                flags |= out[count - 1].code & Code.UNSPACED
            if flags & Code.IS_SYMBOL:
                flags |= Code.ENDS_WORD | Code.BEFORE_GAP
            out[count] = Letter(
                (ord(".") if code == ord(",") and not flags else code) | flags, origin, origin + 1
            )
            count, flags = count + 1, 0
        if count:
            out[count - 1].code |= ending
    return count


def _joins_digits(spelt: bytes, place: int) -> bool:
    """Whether a sign is part of a number. A slash is so only in a fraction, not in a date or a path."""
    first, last = place, place
    while first and is_digit(spelt[first - 1]):
        first -= 1
    while is_digit(spelt[last + 1]):
        last += 1
    if spelt[place] != ord("/") or not first < place < last:
        return first < place < last
    is_short = place - first <= 2 and last - place <= 2 and spelt[first] != ord("0") != spelt[place + 1]
    return is_short and spelt[last + 1] != ord("/") and not (first and spelt[first - 1] == ord("/"))


def _end_words(letters: Pointer[Letter], count: int) -> None:
    """Words also end where digits or an unspaced script do, and when they grow too long."""
    length = 0
    for i in range(count):
        length += 1
        if length == MAX_TERM or i == count - 1:
            letters[i].code |= Code.ENDS_WORD | Code.BEFORE_GAP
        elif _script(letters[i].code) != _script(letters[i + 1].code):
            letters[i].code |= Code.ENDS_WORD
        if letters[i].code & Code.ENDS_WORD:
            length = 0


def _script(code: int) -> int:
    return code & Code.UNSPACED | is_digit(code)
