"""Dividing queries into training and validation without leaking one into the other."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet

from formats.errors import InputError
from trainer.data.dataset import JudgedQuery, folded
from trainer.job.plan import Plan


def linked_groups(queries: Sequence[JudgedQuery]) -> list[int]:
    """A number for each query, shared by those that are linked through their wording or a judged document."""
    links = DisjointSet(range(len(queries)))
    first_user: dict[tuple[str, str], int] = {}
    for number, query in enumerate(queries):
        judged = [("document", document) for document in query.relevant + query.irrelevant]
        for shared in [("query", folded(query.text)), *judged]:
            links.merge(number, first_user.setdefault(shared, number))
    return [links[number] for number in range(len(queries))]


def divide(
    queries: Sequence[JudgedQuery], plan: Plan, *, fixed_menu: bool
) -> tuple[list[JudgedQuery], list[JudgedQuery]]:
    """Training and validation queries.

    In an open catalog, linked queries stay together. In a fixed menu, each label's queries are divided,
    so that every label is trained. Either way no-match queries are divided among themselves.
    """
    wordings: dict[str, int] = {}
    if fixed_menu:
        groups = [wordings.setdefault(folded(query.text), number) for number, query in enumerate(queries)]
    else:
        groups = linked_groups(queries)
    members: dict[int, list[JudgedQuery]] = defaultdict(list)
    for group, query in zip(groups, queries, strict=True):
        members[group].append(query)
    strata: dict[object, list[int]] = defaultdict(list)
    for group in sorted(members, key=lambda group: _draw(members[group], plan.split_seed)):
        answers = [answer for query in members[group] for answer in query.relevant]
        strata[min(answers, default=None) if fixed_menu else bool(answers)].append(group)

    held_out = set()
    for stratum in strata.values():
        wanted = plan.validation_share * sum(len(members[group]) for group in stratum)
        largest = max(stratum, key=lambda group: len(members[group]))  # always left for training
        for group in stratum:
            if wanted > 0 and group != largest:
                held_out.add(group)
                wanted -= len(members[group])
    train = [query for group, query in zip(groups, queries, strict=True) if group not in held_out]
    dev = [query for group, query in zip(groups, queries, strict=True) if group in held_out]
    if not any(query.relevant for query in dev):
        if fixed_menu:  # No label has a second example, so some labels are held out whole.
            return divide(queries, plan, fixed_menu=False)
        raise InputError(
            "the examples cannot be divided for validation; add more, with at least two that share no query "
            "or document"
        )
    return train, dev


def _draw(group: list[JudgedQuery], seed: int) -> bytes:
    return hashlib.sha256(f"{seed} {min(folded(query.text) for query in group)!a}".encode()).digest()
