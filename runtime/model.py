"""What every loaded model has, whatever its kind."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

    from formats.fields import Fields


class Model:
    """A validated model file. Each kind subclasses it and is built from the file's body.

    :ivar digest: the file's SHA-256, in hex.
    :ivar size: the file's length in bytes.
    :ivar source: the bundled name or absolute path that it was loaded from, if any.
    :ivar trust: why it was trusted: "bundled", "pinned", "signed by KEY" or "unverified".
    :ivar provenance: digests of the plan and data that made it.
    :ivar evaluation: the figures that its training job measured.
    """

    kind: ClassVar[str]
    feature_version: ClassVar[int]

    digest: str
    size: int
    source: str | None
    trust: str
    provenance: dict[str, Any]
    evaluation: dict[str, Any]

    def __init__(self, body: Fields) -> None:
        raise NotImplementedError

    def to_map(self) -> dict[str, object]:
        """The body that this model was built from."""
        raise NotImplementedError

    def describe(self) -> dict[str, object]:
        """The kind's own facts, for `riido inspect`."""
        return {}

    def __repr__(self) -> str:
        return f"<{self.kind} model {self.source or 'in memory'}, sha256 {self.digest[:12]}>"

    def __reduce__(self) -> tuple[object, ...]:
        # The file's bytes are not kept, to save memory: the body is packed again.
        from formats.container import pack
        from runtime.loading import from_bytes

        file = pack(self.kind, self.feature_version, self.to_map(), level=1)
        return from_bytes, (file,), {name: getattr(self, name) for name in _IDENTITY}


_IDENTITY = ("digest", "size", "source", "trust", "provenance", "evaluation")
