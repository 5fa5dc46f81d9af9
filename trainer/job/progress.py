"""Progress bars, shown on a terminal only."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], title: str, total: int | None = None) -> Iterable[Item]:
    return tqdm(items, desc=title, total=total, leave=False, disable=None)
