"""What every loaded model has, whatever its kind."""

from __future__ import annotations

from formats import container
from formats.errors import FormatError, TrustError, brief
from runtime.text import analysers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self

    from formats.fields import Fields


class Model:
    """A validated model file. Each kind subclasses it and is built from the file's body.

    :ivar feature_version: the file's. On a class it is the newest, which the trainer writes.
    :ivar digest: the file's SHA-256, in hex.
    :ivar size: the file's length in bytes.
    :ivar source: the bundled name or absolute path that it was loaded from, if any.
    :ivar trust: why it was trusted: "bundled", "pinned", "signed by KEY" or "unverified".
    :ivar provenance: digests of the plan and data that made it.
    :ivar evaluation: the figures that its training job measured.
    """

    kind: ClassVar[str]
    feature_version = analysers.NEWEST.version

    digest: str
    size: int
    source: str | None
    trust: str
    provenance: dict[str, Any]
    evaluation: dict[str, Any]

    def __init__(self, body: Fields) -> None:
        raise NotImplementedError

    @classmethod
    def from_envelope(cls, envelope: container.Envelope) -> Self:
        """The model in a file of this kind, of any feature version up to the newest."""
        if envelope.feature_version > cls.feature_version:
            raise FormatError(
                f"the {cls.kind} has feature version {envelope.feature_version}; "
                f"this release reads up to {cls.feature_version}. Upgrade riido-hints"
            )
        model = cls(envelope.body)
        envelope.body.finish()
        model.record(
            feature_version=envelope.feature_version,
            provenance=envelope.provenance,
            evaluation=envelope.evaluation,
        )
        return model

    @property
    def analyser(self) -> analysers.Analyser:
        """How the model was taught to read text."""
        return analysers.ANALYSERS[self.feature_version]

    def record(self, **facts: object) -> None:
        """Note facts about the model's file. A ranker's encoder is a model too, and is known by that file."""
        for part in filter(None, (self, getattr(self, "encoder", None))):
            vars(part).update(facts)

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
        file = container.pack(self.kind, self.feature_version, self.to_map(), level=1)
        facts = ("digest", "size", "source", "trust", "provenance", "evaluation")
        return _unpickled, (type(self), file, {name: getattr(self, name) for name in facts})


def check_digest(digest: str, pin: str) -> None:
    if digest != str(pin).strip().lower():
        raise TrustError(f"its SHA-256 is {digest}; expected {brief(pin)}. It is altered or another file")


def _unpickled(kind: type[Model], file: bytes, facts: dict[str, object]) -> Model:
    model = kind.from_envelope(container.unpack(file))
    model.record(**facts)
    return model
