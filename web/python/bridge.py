"""The worker's way into `LabelIndex`: a request in JSON, and a reply in JSON.

Python opens files synchronously, and a page fetches them asynchronously. So a bundled file is empty until it
has been fetched, and opening it ends the request with its path. The worker fetches it and asks again.
"""

import json
import os
import sys
from collections import deque
from collections.abc import Callable
from typing import Any

from runtime import models
from runtime.labels.hit import Hit
from runtime.labels.index import LabelIndex
from runtime.loading import load
from runtime.model import Model

Hits = list[dict[str, Any]]
Update = Callable[[LabelIndex, Any], None]

BUNDLED_FOLDER = os.path.dirname(models.__file__)
OWN_MODEL = "/own.riido"  # where the worker puts the app's own model


class NotFetched(BaseException):
    """Like an interrupt, it passes every handler and leaves an index as it was."""


class Menu:
    """The same labels twice: by their letters, which never wait for a model, and in full.

    :ivar backlog: the updates that the full index has yet to take, because it lacks a file.
    """

    def __init__(self, items: Any, model: Any = "labels", **options: Any) -> None:
        if not (model is None or isinstance(model, dict) or model in models.NAMES):
            load(model)  # refuses it now, with the names that there are
        self.letters = LabelIndex(items, None, **options)
        self.full = self.letters if model is None else None
        self.model, self.options = model, options
        self.backlog: deque[tuple[Update, Any]] = deque([] if model is None else [(LabelIndex.add, items)])

    @property
    def is_complete(self) -> bool:
        return self.full is not None and not self.backlog

    def catch_up(self) -> None:
        if self.full is None:
            self.model = _loaded(self.model)  # kept, as the lexicon may be missing next
            self.full = LabelIndex((), self.model, **self.options)
        while self.backlog:
            update, argument = self.backlog[0]
            update(self.full, argument)
            self.backlog.popleft()

    def add(self, items: Any) -> None:
        self._update(LabelIndex.add, items)

    def remove(self, ids: Any) -> None:
        self._update(LabelIndex.remove, ids)

    def search(self, query: str, /, **options: Any) -> Hits:
        return _for_javascript(self._best.search(query, **options))

    def top(self, **options: Any) -> Hits:
        return _for_javascript(self._best.top(**options))

    def by_letters(self, method: str, arguments: list[Any], options: dict[str, Any]) -> Hits:
        """`search` or `top`, while the query's language is missing."""
        return _for_javascript(getattr(self.letters, method)(*arguments, **options))

    @property
    def _best(self) -> LabelIndex:
        return self.letters if self.full is None or self.backlog else self.full

    def _update(self, update: Update, argument: Any) -> None:
        update(self.letters, argument)
        if self.full is not self.letters:
            self.backlog.append((update, argument))


def answer(request: str) -> str:
    global _menu
    try:
        method, arguments, options = json.loads(request)
        if method == "create":
            _menu, value = Menu(*arguments, **options), None
        else:
            value = getattr(_menu, method)(*arguments, **options)
        return json.dumps({"value": value, "complete": _menu.is_complete})
    except NotFetched as missing:
        return json.dumps({"missing": str(missing)})
    except Exception as error:
        return json.dumps({"error": {"name": type(error).__name__, "message": str(error)}})


def _loaded(model: Any) -> Model:
    if not isinstance(model, dict):
        return model if isinstance(model, Model) else load(model)
    key, digest = model.get("publicKey"), model.get("sha256")
    # A page has no folder of trusted keys to fall back on.
    return load(OWN_MODEL, public_key=[] if key is digest is None else key, sha256=digest)


def _for_javascript(hits: list[Hit]) -> Hits:
    return [(hit if hit.label.isascii() else _in_utf16(hit))._asdict() for hit in hits]


def _in_utf16(hit: Hit) -> Hit:
    """JavaScript's strings count a character beyond the first 65,536 as two."""

    def units(characters: int) -> int:
        return len(hit.label[:characters].encode("utf-16-le", "surrogatepass")) // 2

    return hit._replace(spans=tuple((units(start), units(stop)) for start, stop in hit.spans))


def _stop_at_empty_file(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and os.path.dirname(path := str(arguments[0])) == BUNDLED_FOLDER:  # noqa: SIM102
        if os.path.isfile(path) and not os.path.getsize(path):
            raise NotFetched(path)


_menu: Menu
sys.addaudithook(_stop_at_empty_file)
