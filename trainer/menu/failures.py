"""Which of a menu's searches fail, and how."""

from collections.abc import Mapping, Sequence

from runtime.encoder.model import Encoder
from trainer.job.findings import JudgedSearch
from trainer.menu.examples import MISSING, Example, Menu
from trainer.menu.judging import is_right


def answers_of(encoder: Encoder, menu: Menu, examples: Sequence[Example]) -> list[JudgedSearch]:
    index, answers = menu.index(encoder), []
    for example in examples:
        hits = index.search(example.text, 2, allow=example.among)
        wanted = [menu.labels[label] if label != MISSING else "a missing label" for label in example.answers]
        found = hits[0].label if hits else None
        answers.append(
            JudgedSearch(example.text, example.searches, is_right(hits, example.answers), found, wanted)
        )
    return answers


def failures_of(
    encoder: Encoder, menu: Menu, examples: Sequence[Example], unclicked: Mapping[str, int]
) -> dict[str, list[JudgedSearch]]:
    """By kind, the commonest first. A search that nobody clicked has no known answer, but may want one."""
    wrong = [answer for answer in answers_of(encoder, menu, examples) if not answer.merit]
    unknown = answers_of(encoder, menu, [Example(text, searches=count) for text, count in unclicked.items()])
    kinds = {
        "Find nothing": [answer for answer in wrong + unknown if answer.found is None],
        "Find the wrong label": [answer for answer in wrong if answer.found is not None],
        "Find a label that nobody clicked": [answer for answer in unknown if answer.found is not None],
    }
    return {kind: sorted(found, key=lambda answer: -answer.searches) for kind, found in kinds.items()}
