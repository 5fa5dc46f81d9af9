"""A corpus reads words through masks and a table of recent ones, and must agree with a plain split."""

import random

from runtime.kernels.corpus_kernel import Corpus
from runtime.kernels.vocabulary_kernel import Vocabulary


def test_words_of_every_length_at_every_place_are_those_of_a_split():
    chance = random.Random(0)
    words = [bytes(chance.choices(b"ab\xff", k=length)) for length in [*range(1, 20), 63, 64, 65] * 300]
    texts = [b" ".join(chance.choices(words, k=chance.randrange(30))) for _ in range(2000)]
    corpus = Corpus(Vocabulary())
    corpus.append(texts)
    sections, known = corpus.sections("texts"), corpus.vocabulary.words()
    ids, starts = sections["texts.words"], sections["texts.starts"]
    for slot, text in enumerate(texts):
        assert [known[word] for word in ids[starts[slot] : starts[slot + 1]]] == text.split()
