"""Loading a model: read once, verify, then parse those same bytes."""

from __future__ import annotations

import hashlib
import os

from formats import container
from formats.errors import FormatError, InputError, TrustError, brief
from formats.files import FilePath, read_capped
from runtime import models
from runtime.model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from runtime.keys import KeySources

# Each kind's module and class, imported when a file of that kind is loaded.
KINDS = {
    "ranker": ("runtime.hints.ranker", "Ranker"),
    "encoder": ("runtime.encoder.model", "Encoder"),
}


def load(
    source: FilePath,
    *,
    public_key: KeySources = None,
    sha256: str | None = None,
    unverified: bool = False,
) -> Any:
    """Load a bundled model by name, or a model file that is signed by a trusted key or pinned.

    :param public_key: a minisign key file or its base64 line, or several; they replace the keys from the
        environment and the configuration folder.
    :param sha256: the digest that the file must have.
    :param unverified: accept a file that nobody vouches for. A key or digest that is given is still checked.
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a model is a bundled name or a path; found {brief(source)}")
    bundled = isinstance(source, str) and source in models.DIGESTS
    name = os.fspath(source)
    path = models.path_of(name) if bundled else name
    if not bundled and not os.path.exists(path):
        raise InputError(
            f"there is no model file {name!r}; the bundled models are {', '.join(models.DIGESTS)}"
        )
    file = read_capped(path, container.MAX_FILE_BYTES)
    digest = hashlib.sha256(file).hexdigest()
    try:
        trust = "unverified"
        if sha256 is not None:
            trust = _pinned(digest, sha256, "pinned")
        if bundled:
            trust = _pinned(digest, models.DIGESTS[name], "bundled")
        elif public_key is not None or (sha256 is None and not unverified):
            from runtime.keys import signer_of

            trust = f"signed by {signer_of(file, path, public_key).name}"
        model = _parse(file, digest)
    except (FormatError, TrustError) as error:
        raise type(error)(f"{name}: {error}") from None
    model.source, model.trust = (name if bundled else os.path.abspath(path)), trust
    return model


def from_bytes(file: bytes) -> Any:
    """A model from bytes that the caller made or has verified."""
    return _parse(file, hashlib.sha256(file).hexdigest())


def resolve(model: Model | FilePath | None, kinds: Sequence[str], role: str = "model") -> Any:
    """What an argument such as `model=` stands for: None, or a loaded model of one of `kinds`."""
    if model is None:
        return None
    loaded = model if isinstance(model, Model) else load(model)
    if loaded.kind not in kinds:
        raise FormatError(
            f"{loaded.source or 'the file'} is of kind {loaded.kind}; the {role} must be {' or '.join(kinds)}"
        )
    return loaded


def model_class(kind: str) -> type[Model]:
    module, name = KINDS[kind]
    found: type[Model] = getattr(__import__(module, fromlist=[name]), name)
    return found


def _pinned(digest: str, pin: str, trust: str) -> str:
    if digest != str(pin).strip().lower():
        raise TrustError(f"its SHA-256 is {digest}; expected {brief(pin)}. It is altered or another file")
    return trust


def _parse(file: bytes, digest: str) -> Model:
    envelope = container.unpack(file)
    kind = model_class(envelope.kind)
    if envelope.feature_version != kind.feature_version:
        raise FormatError(
            f"the {envelope.kind} has feature version {envelope.feature_version}; "
            f"this release reads {kind.feature_version}. Upgrade riido-hints"
        )
    model = kind(envelope.body)
    envelope.body.finish()
    model.digest, model.size, model.source, model.trust = digest, len(file), None, "unverified"
    model.provenance, model.evaluation = envelope.provenance, envelope.evaluation
    return model
