"""What the label models learn from: pairs of texts, and where the teacher places each text."""

import random
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, diags_array

from trainer.encoder.bags import Bags, Ints
from trainer.encoder.fitting import Pairs
from trainer.encoder.student import Floats, unit_rows
from trainer.encoder.teacher import Teacher
from trainer.menu.requests import as_request
from trainer.menu.typos import misspell
from trainer.recipes.label_sources.dictionary import Dictionary
from trainer.recipes.label_sources.readers import SourceText
from trainer.recipes.label_vocabulary import choose_words

TOPICS = ("vocabulary", "icon", "interface", "manual", "program", "word", "sentence", "chat", "api")
MAX_PHRASES = 25_000
# How much a text of each topic says of what its words mean in software.
CONTEXTS = {"interface": 1.0, "program": 0.7, "manual": 0.7, "api": 0.3}
# Beside the teacher's vector for a word, which counts 1: its texts in software, the icons that it names,
# its definitions, and the definitions that use it.
USAGE, ICONS, SENSES, MENTIONS = 4.5, 1.6, 0.55, 0.8
# The teacher often misreads a word that it must cut into pieces, so there the dictionary counts for more.
SENSES_OF_PIECES = 2.3
# A mean over this few texts, or senses of this little weight, counts for half.
FEW_USES, FEW_SENSES = 4, 0.3


@dataclass(frozen=True)
class LabelCorpus:
    """Texts and the pairs among them. `bags` has the texts, then each with a typo, then each as a request.

    :ivar words: the commonest words first. They are the first texts.
    :ivar bases: for each other form of one of `words`, that word. It stands for the form in `bags`.
    :ivar targets: a unit vector for each text: the teacher's, and a word's moved toward the texts about it.
    :ivar pairs: rows of a query's number, the number of a document that answers it, and a topic.
    """

    words: list[str]
    bases: dict[str, str]
    bags: Bags
    targets: Floats
    pairs: Ints

    def sample(
        self,
        topics: Mapping[str, float],
        wordings: Sequence[float],
        size: int,
        generator: np.random.Generator,
    ) -> Pairs:
        """A sample of pairs, in which topics and the three wordings have these shares."""
        shares = np.array([topics.get(topic, 0) for topic in TOPICS]) / np.bincount(self.pairs[:, 2])
        chances = shares[self.pairs[:, 2]]
        queries, documents, drawn = generator.choice(self.pairs, size, p=chances / chances.sum()).T
        # People also type a phrase to find a label of one word.
        turned = generator.random(size) < 0.4
        queries, documents = np.where(turned, documents, queries), np.where(turned, queries, documents)
        count = len(self.targets)
        return Pairs(
            bags=self.bags,
            queries=queries + count * generator.choice(3, size, p=wordings),
            documents=documents,
            groups=np.asarray(queries),
            topics=2 * drawn + turned,
            repeats=np.ones(size),
            targets=self.targets,
            target_rows=np.tile(np.arange(count), 3),
        )


def prepare(entries: Sequence[SourceText], dictionary: Dictionary, teacher: Teacher) -> LabelCorpus:
    tokens = set(teacher.whole_words())
    vocabulary = choose_words(entries, dictionary, tokens)
    words = vocabulary.words
    numbers = {word: number for number, word in enumerate(words)}
    # Each text beside the one that the teacher reads for it: a description is read with its label.
    readings = {word: _reading(word, tokens) for word in words}
    phrases = _common_phrases(entries)
    pairs = [[number, number, 0] for number in range(len(words))]
    for entry in filter(partial(_is_read, words=set(words)), entries):
        document = entry.context or entry.label
        for query in [*_queries(entry), *(phrase for phrase in _phrases(entry) if phrase in phrases)]:
            query = vocabulary.bases.get(query, query)
            if " " in query or query in numbers:
                readings.setdefault(query, query)
                readings.setdefault(document, f"{entry.label} {entry.context}".strip())
                pair = [numbers.setdefault(text, len(numbers)) for text in (query, document)]
                pairs.append([*pair, TOPICS.index(entry.topic)])

    targets = teacher.embed(list(readings.values())).astype(np.float32)
    for alike in np.split(targets, [len(words)]):
        alike -= alike.mean(axis=0)
    rng = random.Random(0)
    misspelt = [misspell(text, rng) for text in readings]
    # The sources describe things and seldom ask for them.
    requested = [as_request(text, rng) for text in readings]
    bags = Bags.of(map(vocabulary.uninflected, [*readings, *misspelt, *requested]))
    corpus = LabelCorpus(words, vocabulary.bases, bags, unit_rows(targets), np.array(pairs))
    return _with_meanings(corpus, numbers, dictionary, tokens)


def _is_read(entry: SourceText, words: set[str]) -> bool:
    """The teacher is slow, so it reads half of the example sentences, and only these words' definitions."""
    if entry.topic == "sentence":
        return zlib.crc32(entry.label.encode()) % 2 == 1
    if entry.topic == "word":
        return not words.isdisjoint([entry.label, *entry.keywords])
    return entry.topic != "jargon"


def _with_meanings(
    corpus: LabelCorpus, numbers: Mapping[str, int], dictionary: Dictionary, tokens: set[str]
) -> LabelCorpus:
    """Each word moves toward the texts that tell of it. Alone, `tap` is plumbing to the teacher."""
    count, targets = len(corpus.words), corpus.targets
    bags = corpus.bags.select(np.arange(len(targets)))
    uses = csr_array((np.ones(len(bags.ids), np.float32), (bags.ids, bags.owners)))
    uses = uses[bags.ids[bags.starts[:count]]]
    icons = _paired(corpus, "icon")
    senses = _paired(corpus, "word") * _sense_weights(corpus.words, numbers, dictionary)
    is_whole = np.array([word in tokens for word in corpus.words])[:, None]
    words = (
        targets[:count]
        + USAGE * _usage(corpus, uses, CONTEXTS)
        + MENTIONS * _usage(corpus, uses, {"word": 1, "sentence": 1})
        + ICONS * _mean(icons, targets, 1)
        + np.where(is_whole, SENSES, SENSES_OF_PIECES) * _mean(senses, targets, FEW_SENSES)
    )
    return replace(corpus, targets=np.concatenate([unit_rows(words.astype(np.float32)), targets[count:]]))


def _usage(corpus: LabelCorpus, uses: csr_array, topics: Mapping[str, float]) -> Floats:
    """How the texts of these topics that use each word differ from the rest of them."""
    weights = np.zeros(len(corpus.targets), np.float32)
    for topic, weight in topics.items():
        weights[corpus.pairs[corpus.pairs[:, 2] == TOPICS.index(topic), 1]] = weight
    centre = weights @ corpus.targets / weights.sum()
    return _mean(uses @ diags_array(weights), corpus.targets - centre, FEW_USES)


def _paired(corpus: LabelCorpus, topic: str) -> csr_array:
    """For each word, the texts that a topic pairs it with."""
    queries, documents, topics = corpus.pairs.T
    paired = csr_array((topics == TOPICS.index(topic), (queries, documents)), (len(corpus.targets),) * 2)
    return (paired + paired.T)[: len(corpus.words)].astype(np.float32)


def _sense_weights(words: Sequence[str], numbers: Mapping[str, int], dictionary: Dictionary) -> csr_array:
    cells = {
        (row, numbers[definition]): weight
        for row, word in enumerate(words)
        for definition, weight in dictionary.senses.get(word, {}).items()
        if definition in numbers
    }
    rows, columns = np.array(list(cells), int).reshape(-1, 2).T
    return csr_array((np.fromiter(cells.values(), np.float32), (rows, columns)), (len(words), len(numbers)))


def _mean(weights: csr_array, vectors: Floats, doubt: float) -> Floats:
    """Weighted means, as if each also had a zero vector of the weight `doubt`."""
    return np.asarray(weights @ vectors / (weights.sum(axis=1)[:, None] + np.float32(doubt)))


def _reading(word: str, tokens: set[str]) -> str:
    """The teacher would cut `unassign` into pieces that hide `assign`."""
    root = word.removeprefix("un")
    return f"un {root}" if word not in tokens and len(root) > 2 and root in tokens else word


def _queries(entry: SourceText) -> Iterator[str]:
    """What someone might type to find an entry: a keyword, the name of what it describes, or a word of it."""
    keywords = [keyword for keyword in entry.keywords if entry.topic == "icon" or " " not in keyword]
    if entry.context and (" " not in entry.label or entry.topic == "api"):
        keywords.append(entry.label)
    yield from keywords or [word for word in entry.label.split() if len(word) > 3] or entry.label.split()


def _phrases(entry: SourceText) -> Iterator[str]:
    """Neighbouring words about software, which stand for the short searches that people type."""
    if entry.topic in ("interface", "manual", "program"):
        for first, second in pairwise((entry.context or entry.label).split()):
            if min(len(first), len(second)) > 3:
                yield f"{first} {second}"


def _common_phrases(entries: Sequence[SourceText]) -> set[str]:
    uses = Counter(phrase for entry in entries for phrase in _phrases(entry))
    return {phrase for phrase, _ in uses.most_common(MAX_PHRASES)}
