"""Loading a model: read once, verify, then parse those same bytes."""

from __future__ import annotations

import hashlib
import os
from functools import cache

from formats import container
from formats.errors import FormatError, InputError, TrustError, brief
from formats.files import FilePath, read_capped
from runtime import models
from runtime.model import Model, check_digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal, TypeVar, overload

    from runtime.encoder.model import Encoder
    from runtime.gate.model import Gate
    from runtime.hints.ranker import Ranker
    from runtime.keys import KeySources
    from runtime.lexicon.model import Lexicon
    from runtime.ngram.model import NgramModel

    AnyModel = Ranker | Encoder | Gate | NgramModel | Lexicon
    Source = Model | FilePath
    Absent = TypeVar("Absent", bound=None)  # None comes out only where it may go in

DEFAULT_LEXICON = "default"

# Each kind's module and class, imported when a file of that kind is loaded.
KINDS = {
    "ngram": ("runtime.ngram.model", "NgramModel"),
    "ranker": ("runtime.hints.ranker", "Ranker"),
    "encoder": ("runtime.encoder.model", "Encoder"),
    "gate": ("runtime.gate.model", "Gate"),
    "lexicon": ("runtime.lexicon.model", "Lexicon"),
}


def load(
    source: FilePath,
    *,
    public_key: KeySources = None,
    sha256: str | None = None,
    unverified: bool = False,
) -> AnyModel:
    """Load a bundled model by name, or a model file that is signed by a trusted key or pinned.

    :param public_key: a minisign key file or its base64 line, or several; they replace the keys from the
        environment and the configuration folder.
    :param sha256: the digest that the file must have.
    :param unverified: accept a file that nobody vouches for. A key or digest that is given is still checked.
    """
    return ModelFile(source).load(public_key=public_key, sha256=sha256, unverified=unverified)


class ModelFile:
    """A file's bytes, read once and not yet trusted."""

    def __init__(self, source: FilePath) -> None:
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"a model is a bundled name or a path; found {brief(source)}")
        self.name = os.fspath(source)
        self.bundled = isinstance(source, str) and source in models.NAMES
        self.path = models.path_of(self.name) if self.bundled else self.name
        if not self.bundled and not os.path.exists(self.path):
            bundled = ", ".join(models.NAMES)
            raise InputError(f"there is no model file {self.name!r}; the bundled models are {bundled}")
        self.content = read_capped(self.path, container.MAX_FILE_BYTES)
        self.digest = hashlib.sha256(self.content).hexdigest()

    def load(self, *, public_key: KeySources, sha256: str | None, unverified: bool) -> AnyModel:
        try:
            trust = self._verify(public_key, sha256, unverified)
            model = _parse(self.content, self.digest)
        except (FormatError, TrustError) as error:
            raise type(error)(f"{self.name}: {error}") from None
        model.record(source=self.name if self.bundled else os.path.abspath(self.path), trust=trust)
        return model

    def _verify(self, public_key: KeySources, sha256: str | None, unverified: bool) -> str:
        """Why the file is trusted."""
        for pin in (sha256, models.digest_of(self.name) if self.bundled else None):
            if pin is not None:
                check_digest(self.digest, pin)
        if self.bundled:
            return "bundled"
        if public_key is None and (sha256 is not None or unverified):
            return "unverified" if sha256 is None else "pinned"
        from runtime.keys import signer_of

        return f"signed by {signer_of(self.content, self.path, public_key).name}"


def from_bytes(file: bytes) -> AnyModel:
    """A model from bytes that the caller made or has verified."""
    return _parse(file, hashlib.sha256(file).hexdigest())


if TYPE_CHECKING:

    @overload
    def resolve(
        model: Source | Absent, kinds: Sequence[Literal["lexicon"]], role: str = ...
    ) -> Lexicon | Absent: ...
    @overload
    def resolve(
        model: Source | Absent, kinds: Sequence[Literal["gate"]], role: str = ...
    ) -> Gate | Absent: ...
    @overload
    def resolve(
        model: Source | Absent, kinds: Sequence[Literal["ngram"]], role: str = ...
    ) -> NgramModel | Absent: ...
    @overload
    def resolve(
        model: Source | Absent, kinds: Sequence[Literal["encoder"]], role: str = ...
    ) -> Encoder | Absent: ...
    @overload
    def resolve(
        model: Source | Absent, kinds: Sequence[Literal["ranker", "encoder"]], role: str = ...
    ) -> Ranker | Encoder | Absent: ...
    @overload
    def resolve(model: Source | Absent, kinds: Sequence[str], role: str = ...) -> AnyModel | Absent: ...


def resolve(model: Source | None, kinds: Sequence[str], role: str = "model") -> Model | None:
    """What an argument such as `model=` stands for: None, or a loaded model of one of `kinds`."""
    if model is None:
        return None
    loaded = model if isinstance(model, Model) else load(model)
    if loaded.kind not in kinds:
        raise FormatError(
            f"{loaded.source or 'the file'} is of kind {loaded.kind}; the {role} must be {' or '.join(kinds)}"
        )
    return loaded


def lexicon_for(model: Model | None, lexicon: Source | None) -> Lexicon | None:
    """What `lexicon=` stands for. By default it is the bundled one, but a model that is older has none."""
    if lexicon == DEFAULT_LEXICON:
        return None if model and model.feature_version == 1 else _bundled_lexicon()
    return resolve(lexicon, ["lexicon"], "lexicon")


@cache
def _bundled_lexicon() -> Lexicon:
    """One for the process, so that indexes share its tables."""
    return resolve("lexicon", ["lexicon"])


def model_class(kind: str) -> type[AnyModel]:
    module, name = KINDS[kind]
    found: type[AnyModel] = getattr(__import__(module, fromlist=[name]), name)
    return found


def _parse(file: bytes, digest: str) -> AnyModel:
    envelope = container.unpack(file)
    model = model_class(envelope.kind).from_envelope(envelope)
    model.record(digest=digest, size=len(file), source=None, trust="unverified")
    return model
