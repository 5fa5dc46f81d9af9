"""Secret keys: making them, finding them and signing with them."""

import os
from pathlib import Path

from formats import minisign
from formats.errors import InputError, TrustError
from formats.files import write_atomically
from formats.minisign import SecretKey
from runtime.folders import config_folder
from runtime.keys import key_text

SECRET_KEY_VARIABLE = "RIIDO_SECRET_KEY"


def default_key_path() -> Path:
    return config_folder() / "riido.key"


def generate_keys(secret_path: Path) -> Path:
    """Write a new secret key, and its public key beside it. Returns the public key's path."""
    if secret_path.is_dir():
        raise InputError(f"{secret_path} is a folder; name the secret key's file, such as team.key")
    public_path = secret_path.with_suffix(".pub")
    if secret_path == public_path:
        raise InputError(f"{secret_path} is the public key's name; give the secret key another ending")
    for path in (secret_path, public_path):
        if os.path.lexists(path):
            raise InputError(
                f"{path} exists, and keys are never overwritten; use it, or name another with -o"
            )
    secret_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    key = SecretKey.generate()
    write_atomically(secret_path, key.to_bytes(), private=True, replace=False)
    write_atomically(public_path, key.public.to_bytes(), replace=False)
    return public_path


def find_secret_key(given: str | None = None) -> SecretKey:
    """The key given, or else the environment's, or else the one that `keygen` made."""
    source = given or os.environ.get(SECRET_KEY_VARIABLE)
    if not source and not default_key_path().exists():
        raise TrustError(
            f"there is no signing key at {default_key_path()}; "
            f"run `riido-train keygen`, pass --key, or set {SECRET_KEY_VARIABLE}"
        )
    return SecretKey.parse(key_text(source or default_key_path()))


def signature_path(model_path: Path) -> Path:
    return model_path.with_name(model_path.name + minisign.SIGNATURE_SUFFIX)
