"""Receipts for looks at a test set. They are the user's, so a new plan or folder does not reset them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from formats.errors import InputError
from formats.files import write_atomically
from runtime.folders import state_folder


class FinalLook:
    """A test set about to be scored. Making one refuses a second look that is not marked as `reused`.

    :param digests: each data set's name, and the digest of its test rows.
    """

    def __init__(self, digests: Mapping[str, str], *, reused: bool = False) -> None:
        self._digests = sorted(set(digests.values()))
        self._folder = state_folder("receipts")
        self._earlier = {digest: len(list(self._folder.glob(f"{digest}.*.json"))) for digest in self._digests}
        for name, digest in digests.items():
            if self._earlier[digest] and not reused:
                raise InputError(
                    f"the test set of {name} was scored already (receipt: {self._path(digest, 1)}); "
                    "use fresh data, or add --reused to score it again and mark the figures as reused"
                )

    def receipt(self, model_digest: str, provenance: Mapping[str, Any]) -> dict[str, Any]:
        look = 1 + max(self._earlier.values())
        return {
            "look": look,
            "reused": look > 1,
            "test_sha256": self._digests,
            "plan_sha256": provenance.get("plan_sha256"),
            "data_sha256": provenance.get("data_sha256"),
            "model_sha256": model_digest,
        }

    def record(self, receipt: Mapping[str, Any]) -> None:
        """Call it before any figure is shown. Of two jobs that race for one look, the second fails here."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for digest in self._digests:
            path = self._path(digest, self._earlier[digest] + 1)
            write_atomically(path, json.dumps(receipt, indent=2).encode(), private=True, replace=False)

    def _path(self, digest: str, look: int) -> Path:
        return self._folder / f"{digest}.{look}.json"
