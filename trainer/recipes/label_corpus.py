"""What the label models learn from: pairs of texts, and where the teacher places each text."""

import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from trainer.encoder.bags import Bags, Ints
from trainer.encoder.fitting import Pairs
from trainer.encoder.student import Floats, unit_rows
from trainer.encoder.teacher import Teacher
from trainer.menu.requests import as_request
from trainer.menu.typos import deletions, misspell
from trainer.recipes.label_sources.readers import Entry

TOPICS = ("vocabulary", "icon", "interface", "manual", "program", "word", "sentence", "chat", "api")
MAX_WORDS = 66_000
MAX_PHRASES = 25_000
# Dictionary entries are many, so only those of the commonest words are read.
DEFINED_WORDS = 15_000
# A word's rank goes by its uses, which count for less in some topics.
_USE = {"word": 0.5, "jargon": 0.75}
_TEACHER_TOKEN_USE = 3.0
MIN_COMMANDS = 3
# A word that no dictionary has is a typo if it is one letter from a word that is this much commoner.
TYPO_RATIO = 10
# How much a text of each topic says of what its words mean in software.
CONTEXTS = {"interface": 1.0, "program": 0.7, "manual": 0.7, "api": 0.3}
# Beside the teacher's vector for a word, which counts 1: its texts in software, and the texts paired with it.
USAGE, FEW_USES = 3.0, 3
PAIRED = {"icon": 0.7, "word": 0.5}


@dataclass(frozen=True)
class Corpus:
    """Texts and the pairs among them. `bags` has the texts, then each with a typo, then each as a request.

    :ivar words: the commonest words first. They are the first texts.
    :ivar targets: a unit vector for each text: the teacher's, and a word's moved toward its use in software.
    :ivar pairs: rows of a query's number, the number of a document that answers it, and a topic.
    """

    words: list[str]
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


def prepare(entries: Sequence[Entry], teacher: Teacher) -> Corpus:
    words = _ranked_words(entries, teacher)[:MAX_WORDS]
    defined = set(words[:DEFINED_WORDS])
    numbers = {word: number for number, word in enumerate(words)}
    tokens = set(teacher.whole_words())
    # Each text beside the one that the teacher reads for it: a description is read with its label.
    readings = {word: _reading(word, tokens) for word in words}
    phrases = _common_phrases(entries)
    pairs = [[number, number, 0] for number in range(len(words))]
    for entry in entries:
        if entry.topic == "jargon" or (entry.topic == "word" and entry.label not in defined):
            continue
        if entry.topic == "sentence" and not zlib.crc32(entry.label.encode()) % 2:
            continue
        document = entry.context or entry.label
        for query in [*_queries(entry), *(phrase for phrase in _phrases(entry) if phrase in phrases)]:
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
    bags = Bags.of([*readings, *misspelt, *requested])
    return _in_software(Corpus(words, bags, unit_rows(targets), np.array(pairs)))


def _in_software(corpus: Corpus) -> Corpus:
    """Alone, `tap` is plumbing to the teacher. It moves toward the texts that use it, about touchpads."""
    count, targets = len(corpus.words), corpus.targets
    queries, documents, topics = corpus.pairs.T
    bags = corpus.bags.select(np.arange(len(targets)))
    uses = csr_array((np.ones(len(bags.ids), np.float32), (bags.ids, bags.owners)))[
        bags.ids[bags.starts[:count]]
    ]
    weights = np.zeros(len(targets), np.float32)
    for topic, weight in CONTEXTS.items():
        weights[documents[topics == TOPICS.index(topic)]] = weight
    centred = weights[:, None] * (targets - np.average(targets, axis=0, weights=weights))
    words = targets[:count] + USAGE * (uses @ centred) / (uses @ weights + FEW_USES)[:, None]
    for topic, weight in PAIRED.items():
        paired = csr_array((topics == TOPICS.index(topic), (queries, documents)), (len(targets),) * 2)
        paired = (paired + paired.T)[:count]
        words += weight * (paired @ targets) / (paired.sum(axis=1)[:, None] + 1)
    return replace(corpus, targets=np.concatenate([unit_rows(words), targets[count:]]))


def _reading(word: str, tokens: set[str]) -> str:
    """The teacher would cut `unassign` into pieces that hide `assign`."""
    root = word.removeprefix("un")
    return f"un {root}" if word not in tokens and len(root) > 2 and root in tokens else word


def _queries(entry: Entry) -> Iterator[str]:
    """What someone might type to find an entry: a keyword, the name of what it describes, or a word of it."""
    keywords = [keyword for keyword in entry.keywords if entry.topic == "icon" or " " not in keyword]
    if entry.context and (" " not in entry.label or entry.topic == "api"):
        keywords.append(entry.label)
    yield from keywords or [word for word in entry.label.split() if len(word) > 3] or entry.label.split()


def _phrases(entry: Entry) -> Iterator[str]:
    """Neighbouring words about software, which stand for the short searches that people type."""
    if entry.topic in ("interface", "manual", "program"):
        for first, second in pairwise((entry.context or entry.label).split()):
            if min(len(first), len(second)) > 3:
                yield f"{first} {second}"


def _common_phrases(entries: Sequence[Entry]) -> set[str]:
    uses = Counter(phrase for entry in entries for phrase in _phrases(entry))
    return {phrase for phrase, _ in uses.most_common(MAX_PHRASES)}


def _ranked_words(entries: Sequence[Entry], teacher: Teacher) -> list[str]:
    uses = defaultdict(float, dict.fromkeys(teacher.whole_words(), _TEACHER_TOKEN_USE))
    english = set(uses)
    for entry in entries:
        words = {word for text in (entry.label, entry.context, *entry.keywords) for word in text.split()}
        for word in words:
            uses[word] += _USE.get(entry.topic, 1)
        if entry.topic in ("word", "sentence"):
            english |= words
    # Any command may have a reverse, such as `unhide`, that few texts use.
    verbs = Counter(
        entry.label.split()[0] for entry in entries if entry.topic == "interface" and " " in entry.label
    )
    for verb in english.intersection(verbs):
        if verbs[verb] >= MIN_COMMANDS and len(verb) > 2 and not verb.startswith("un"):
            uses[f"un{verb}"] += _TEACHER_TOKEN_USE
    # An index takes a word that has a row as well spelt, so the sources' own typos must stay out.
    commonest: dict[str, float] = {}
    for word in english:
        if len(word) > 5 and uses[word] > TYPO_RATIO / 2:
            commonest |= {short: max(uses[word], commonest.get(short, 0)) for short in deletions(word)}
    sound = [
        word
        for word in uses
        if not english.isdisjoint([word, word.removesuffix("s"), word.removeprefix("un")])
        or max(commonest.get(short, 0) for short in deletions(word)) < TYPO_RATIO * uses[word]
    ]
    return sorted(sound, key=lambda word: (-uses[word], len(word), word))
