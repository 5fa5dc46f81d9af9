"""The splitting kernel against a search of every reading."""

from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from runtime.lexicon.units_kernel import Units
from trainer.lexicon.packing import UnitEntry, pack


def naive_cost(text, costs, unspaced):
    """In nats. No unit has any English, so each is a particle."""

    @cache
    def least(start):
        if start >= len(text):
            return 0
        rest, is_inside = text[start:], start > 0 and text[start - 1] != " "
        word = rest.split(" ")[0]
        if unspaced:
            pieces = [(1, 16), *[(2, 20)] * (len(word) > 1)]
        else:
            pieces = [] if is_inside else [(len(word), 12 + 1.5 * len(word))]
        for unit, cost in costs.items():
            if rest.startswith(unit):
                after = rest[len(unit) :].split(" ")[0]
                if unspaced or not (after or is_inside):
                    pieces.append((len(unit), cost + 4 * (unspaced and not is_inside)))
                elif len(unit) >= 4:
                    longest = min(4, len(unit) - 1, len(after))
                    endings = [size for size in range(longest + 1) if size <= 2 or size == len(after)]
                    pieces += [
                        (len(unit) + size, cost + 3 * is_inside + (size and 1 + 1.5 * size))
                        for size in endings
                    ]
        totals = (cost + least(start + size + rest[size:].startswith(" ")) for size, cost in pieces)
        return min(totals, default=float("inf"))

    return least(0)


def texts(most_words, most_letters):
    return st.lists(st.text("да", min_size=1, max_size=most_letters), min_size=1, max_size=most_words).map(
        " ".join
    )


@given(texts(4, 12), st.dictionaries(texts(2, 5), st.integers(1, 20), max_size=25), st.booleans())
def test_the_reading_is_the_cheapest_and_covers_the_text(text, costs, unspaced):
    units = Units(pack({unit.encode(): UnitEntry(cost) for unit, cost in costs.items()}, unspaced=unspaced))
    words = text.encode()
    cost, pieces = units.split(words)
    assert cost / 8 == naive_cost(text, costs, unspaced)
    assert b"".join(words[start:stop] for start, stop, _ in pieces).replace(b" ", b"") == words.replace(
        b" ", b""
    )
