"""Which public keys are trusted: those given, or else the environment's and the configuration folder's."""

import os
import re
from collections.abc import Iterable

from formats import minisign
from formats.errors import TrustError
from formats.files import FilePath, read_capped
from formats.minisign import PublicKey

KeySources = FilePath | Iterable[FilePath] | None

PUBLIC_KEY_VARIABLE = "RIIDO_PUBLIC_KEY"
# Every minisign key starts with "Ed", which is "RW" in base64. A CI variable may have lost its line breaks.
KEY_TEXT = re.compile(r"\s*(?:untrusted comment:.{0,1024}?\s*)?(RW[A-Za-z0-9+/=]{54,})(?:\s|\\[rn])*")
MAY_HOLD_KEY = re.compile(r"[A-Za-z0-9+/]{40}(?!.*\.(pub|key)$)|untrusted comment")


def key_text(source: FilePath) -> bytes:
    """The content of a key, which is given as a path or as the key itself."""
    if isinstance(source, str) and (key := KEY_TEXT.fullmatch(source)):
        return key[1].encode()
    if MAY_HOLD_KEY.search(str(source)) and not (
        isinstance(source, str | os.PathLike) and os.path.exists(source)
    ):
        raise TrustError("found neither a file nor a whole key; expected a key's path or its base64 line")
    return read_capped(source, minisign.MAX_FILE_BYTES)


def trusted_keys(given: KeySources = None) -> list[PublicKey]:
    if given is None:
        from runtime.folders import config_folder  # a browser has none

        variable = os.environ.get(PUBLIC_KEY_VARIABLE, "")
        listed = [variable] if "untrusted comment:" in variable else variable.split(os.pathsep)
        given = [*filter(None, listed), *sorted(config_folder().glob("*.pub"))]
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    return [_public_key(source) for source in (given if several else [given])]  # type: ignore[arg-type, union-attr]


def signer_of(file: bytes, path: str, given: KeySources) -> PublicKey:
    """The trusted key whose signature of `file` lies beside `path`."""
    signature_path = path + minisign.SIGNATURE_SUFFIX
    if not os.path.exists(signature_path):
        raise TrustError(
            f"it has no signature at {signature_path}. Sign it (riido-train sign), pin it with --sha256 "
            "(sha256= in Python), or accept the risk with --unverified (unverified=True)"
        )
    return minisign.verify(file, read_capped(signature_path, minisign.MAX_FILE_BYTES), trusted_keys(given))


def _public_key(source: FilePath) -> PublicKey:
    try:
        return PublicKey.parse(key_text(source))
    except TrustError as error:
        # A secret key given by mistake must not be echoed.
        name = os.fspath(source) if os.path.exists(source) else "the key given"
        raise TrustError(f"cannot use {name}: {error}") from None
