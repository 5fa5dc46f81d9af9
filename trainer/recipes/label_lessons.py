"""What the label models are taught: pairs of texts, and where the teacher places each text."""

import random
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from trainer.encoder.bags import Bags, Ints
from trainer.encoder.fitting import Lessons
from trainer.encoder.student import Floats, unit_rows
from trainer.encoder.teacher import Teacher
from trainer.menu.typos import misspell
from trainer.recipes.label_sources.readers import Entry

TOPICS = ("vocabulary", "icon", "interface", "manual", "program", "word", "sentence", "chat")
TAUGHT_WORDS = 60_000
# Dictionary entries are many, so only those of the commonest words are read.
DEFINED_WORDS = 15_000
# How much one use counts toward a word's rank. Text about software counts most.
_USE = {"word": 1, "sentence": 2}
_SOFTWARE_USE = 3
_TEACHER_TOKEN_USE = 6

# The sources describe things and seldom ask for them, so requests are made from these.
_OPENINGS = (
    "please,can you,could you,would you,will you,can i,could i,may i,should i,do i,did i,am i,"
    "is it possible to,"
    "how do i,how can i,how to,where is,where can i,what is,what's,what are,which,why is,when is,is there,"
    "i want,i need,i want to,i need to,i'd like,i would like to,i have to,i'm trying to,i am looking for,"
    "i was wondering,i think,do you know,tell me,let me know,show me,give me,help me,let's,hey"
)
_LINKS = ",,,,my,my,the,a,an,some,this,that,our,about,if,get,see,find,have,be,for,with"
_ENDINGS = ",,,,,,,please,for me,now,right now,is,has been,on it,at all,again"


@dataclass(frozen=True)
class Material:
    """Texts and the pairs among them. `bags` has the texts, then each with a slip, then each as a request.

    :ivar words: the commonest words first. They are the first texts.
    :ivar targets: the teacher's unit vector for each text, less what all words, or all phrases, share.
    :ivar pairs: rows of a query's number, the number of a document that answers it, and a topic.
    """

    words: list[str]
    bags: Bags
    targets: Floats
    pairs: Ints

    def lessons(
        self,
        topics: Mapping[str, float],
        wordings: Sequence[float],
        size: int,
        generator: np.random.Generator,
    ) -> Lessons:
        """A sample of pairs, in which topics and the three wordings have these shares."""
        shares = np.array([topics.get(topic, 0) for topic in TOPICS]) / np.bincount(self.pairs[:, 2])
        chances = shares[self.pairs[:, 2]]
        queries, documents, drawn = generator.choice(self.pairs, size, p=chances / chances.sum()).T
        # People also type a phrase to find a label of one word.
        turned = generator.random(size) < 0.4
        queries, documents = np.where(turned, documents, queries), np.where(turned, queries, documents)
        count = len(self.targets)
        return Lessons(
            bags=self.bags,
            queries=queries + count * generator.choice(3, size, p=wordings),
            documents=documents,
            groups=documents,
            topics=2 * drawn + turned,
            chances=np.ones(size),
            targets=self.targets,
            target_rows=np.tile(np.arange(count), 3),
        )


def prepare(entries: Sequence[Entry], teacher: Teacher) -> Material:
    words = _ranked_words(entries, teacher)[:TAUGHT_WORDS]
    defined = set(words[:DEFINED_WORDS])
    # Each text beside the one that the teacher reads for it: a description is read with its label.
    readings = {word: word for word in words}
    numbers = {word: number for number, word in enumerate(words)}
    pairs = [[number, number, 0] for number in range(len(words))]
    for entry in entries:
        if entry.topic == "word" and entry.label not in defined:
            continue
        if entry.topic == "sentence" and not zlib.crc32(entry.label.encode()) % 2:
            continue
        document = entry.context or entry.label
        for query in _queries(entry):
            if " " in query or query in readings:
                readings.setdefault(query, query)
                readings.setdefault(document, f"{entry.label} {entry.context}".strip())
                pair = [numbers.setdefault(text, len(numbers)) for text in (query, document)]
                pairs.append([*pair, TOPICS.index(entry.topic)])

    targets = teacher.embed(list(readings.values())).astype(np.float32)
    for alike in np.split(targets, [len(words)]):
        alike -= alike.mean(axis=0)
    rng = random.Random(0)
    slipped = [misspell(text, rng) for text in readings]
    requested = [_request(text, rng) for text in readings]
    return Material(words, Bags.of([*readings, *slipped, *requested]), unit_rows(targets), np.array(pairs))


def _request(text: str, rng: random.Random) -> str:
    opening, link, ending = (rng.choice(choices.split(",")) for choices in (_OPENINGS, _LINKS, _ENDINGS))
    return f"{opening} {link} {text} {ending}"


def _queries(entry: Entry) -> Iterator[str]:
    """What someone might type to find an entry: a keyword, the name of what it describes, or a word of it."""
    keywords = [keyword for keyword in entry.keywords if entry.topic == "icon" or " " not in keyword]
    if entry.context and " " not in entry.label:
        keywords.append(entry.label)
    yield from keywords or [word for word in entry.label.split() if len(word) > 3] or entry.label.split()


def _ranked_words(entries: Sequence[Entry], teacher: Teacher) -> list[str]:
    uses = Counter(dict.fromkeys(teacher.whole_words(), _TEACHER_TOKEN_USE))
    for entry in entries:
        for word in {word for text in (entry.label, entry.context, *entry.keywords) for word in text.split()}:
            uses[word] += _USE.get(entry.topic, _SOFTWARE_USE)
    return sorted(uses, key=lambda word: (-uses[word], word))
