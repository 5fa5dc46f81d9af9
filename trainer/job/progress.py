"""Progress bars, shown on a terminal only."""

import multiprocessing
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], title: str, total: int | None = None) -> Iterable[Item]:
    if multiprocessing.parent_process():  # a worker's bars would garble its parent's
        return items
    shown: Iterable[Item] = tqdm(items, desc=title, total=total, leave=False, disable=None)
    return shown
