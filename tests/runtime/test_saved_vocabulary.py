import pytest

from formats.errors import FormatError
from formats.saved_index import Sections
from runtime.kernels.vocabulary_kernel import Vocabulary


def reopened(words, damage=lambda sections: None):
    original, copy = Vocabulary(), Vocabulary()
    for word in words:
        original.add(word)
    sections = {name: bytearray(memoryview(view)) for name, view in original.sections("v").items()}
    damage(sections)
    copy.restore(Sections({name: memoryview(section) for name, section in sections.items()}), "v")
    return copy


@pytest.mark.parametrize("size", [0, 1, 32, 33, 1000])
def test_a_reopened_vocabulary_finds_its_words_and_takes_more(size):
    words = [b"w%d" % number for number in range(size + 100)]
    vocabulary = reopened(words[:size])
    assert vocabulary.get(words[size]) == -1
    assert [vocabulary.add(word) for word in words] == list(range(size + 100))
    assert vocabulary.words() == words


@pytest.mark.parametrize(
    "change",
    [
        {"v.table": b"\1\0\0\0\0\0\0\0" * 64},  # no empty place, so a probe would never end
        {"v.table": b"\2" + bytes(511)},
        {"v.table": b"\0\0\0\0\1" + bytes(507)},
        {"v.table": b"\1" + bytes(519)},
        {"v.starts": b""},
        {"v.starts": b"\0\0\0\0\xff\xff\xff\xff"},
        {"v.letters": b"w"},
    ],
)
def test_a_vocabulary_that_points_outside_itself_is_refused(change):
    with pytest.raises(FormatError):
        reopened(
            [b"word"], lambda sections: sections.update({name: bytearray(change[name]) for name in change})
        )
