"""Text to folded letters that know their accent, their word's end and their place in the original."""

import cython
from cython.cimports.runtime.labels.layout import (
    ACCENT_SHIFT,
    BEFORE_GAP,
    CHARACTER,
    ENDS_WORD,
    IS_SYMBOL,
    MAX_TERM,
    UNSPACED,
    Letter,
)
from cython.cimports.runtime.labels.pile_kernel import Pile

from runtime.labels import characters

ACCENTS = cython.declare(cython.uint, characters.ACCENTS)
DECORATION = cython.declare(cython.uint, ord(characters.DECORATION))
SYMBOL = cython.declare(cython.uint, ord(characters.SYMBOL))
SYLLABLE = cython.declare(cython.uint, ord(characters.SYLLABLE))
spell = cython.declare(object, characters.spell.with_packed_origins)
spell_punctuation = cython.declare(object, characters.spell_punctuation.with_packed_origins)


def read_letters(text: str, letters: Pile) -> cython.int:
    """Append the text's letters, and count them."""
    count: cython.int = _append(spell(text), letters)
    if not count and text:
        count = _append(spell_punctuation(text), letters)
    return count


@cython.cfunc
@cython.exceptval(-1, check=False)
def _append(spelling: tuple[bytes, bytes], letters: Pile) -> cython.int:
    spelt: bytes
    packed_origins: bytes
    spelt, packed_origins = spelling
    origins: cython.p_char = packed_origins
    out: cython.pointer[Letter] = cython.cast(cython.pointer[Letter], letters.room(len(spelt)))
    count: cython.int = _decode(spelt, len(spelt), cython.cast(cython.p_int, origins), out)
    _end_words(out, count)
    letters.size += count
    return count


@cython.cfunc
@cython.exceptval(check=False)
def _decode(
    spelt: cython.p_const_uchar, size: cython.int, origins: cython.p_int, out: cython.pointer[Letter]
) -> cython.int:
    """Turn UTF-8 into letters, and the spaces and notes between them into flags."""
    count: cython.int = 0
    flags: cython.uint = 0
    i: cython.int = 0
    while i < size:
        code: cython.uint = spelt[i]
        origin: cython.int = origins[i]
        after_gap: cython.bint = count == 0 or out[count - 1].code & BEFORE_GAP
        i += 1
        if code >= 0xC0:
            code &= 0x1F if code < 0xE0 else 0x0F if code < 0xF0 else 0x07
            while spelt[i] & 0xC0 == 0x80:
                code = code << 6 | spelt[i] & 0x3F
                i += 1
        ending: cython.uint = 0
        if code == ord(".") and after_gap and spelt[i] >= ord("a") and _starts_text_word(spelt, i - 1):
            flags = IS_SYMBOL
        if code == ord(" "):
            # A space that the normaliser put before a capital has that capital's origin.
            ending = ENDS_WORD if i < size and origins[i] == origin else ENDS_WORD | BEFORE_GAP
        elif code == ord(".") and flags != IS_SYMBOL:
            ending = ENDS_WORD | BEFORE_GAP
        elif code == SYMBOL:
            flags, ending = IS_SYMBOL, ENDS_WORD | BEFORE_GAP
        elif code == SYLLABLE:
            flags, ending = UNSPACED, ENDS_WORD
        elif code <= DECORATION:
            if count and out[count - 1].stop >= origin:
                out[count - 1].stop = origin + 1
                if code <= ACCENTS:
                    out[count - 1].code |= code << ACCENT_SHIFT
        else:
            if code >= 0xE00 and count and not out[count - 1].code & ENDS_WORD and _continues(code):
                flags |= out[count - 1].code & UNSPACED
            if flags & IS_SYMBOL:
                flags |= ENDS_WORD | BEFORE_GAP
            out[count] = Letter(code | flags, origin, origin + 1)
            count, flags = count + 1, 0
        if count:
            out[count - 1].code |= ending
    return count


@cython.cfunc
@cython.exceptval(check=False)
def _starts_text_word(spelt: cython.p_const_uchar, i: cython.int) -> cython.bint:
    return i == 0 or spelt[i - 1] == ord(" ")


@cython.cfunc
@cython.exceptval(check=False)
def _continues(code: cython.uint) -> cython.bint:
    """Whether a character without a note may be the rest of a syllable: a mark or a jamo."""
    return code < 0x1800 or 0x3000 <= code < 0x3200


@cython.cfunc
@cython.exceptval(check=False)
def _end_words(letters: cython.pointer[Letter], count: cython.int) -> cython.void:
    """Words also end where digits or an unspaced script do, and when they grow too long."""
    length: cython.int = 0
    i: cython.int
    for i in range(count - 1):
        length += 1
        if length == MAX_TERM:
            letters[i].code |= ENDS_WORD | BEFORE_GAP
        elif _script(letters[i].code) != _script(letters[i + 1].code):
            letters[i].code |= ENDS_WORD
        if letters[i].code & ENDS_WORD:
            length = 0
    if count:
        letters[count - 1].code |= ENDS_WORD | BEFORE_GAP


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _script(code: cython.uint) -> cython.uint:
    return code & UNSPACED | (ord("0") <= code & CHARACTER <= ord("9"))
