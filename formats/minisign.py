"""Ed25519 keys and signatures in minisign's file formats."""

from __future__ import annotations

import base64
import hashlib
import os
from collections.abc import Iterable
from typing import NamedTuple

from formats.ed25519 import is_signed
from formats.errors import TrustError

SIGNATURE_SUFFIX = ".minisig"
MAX_FILE_BYTES = 16_384
UNTRUSTED = b"untrusted comment: "
TRUSTED = b"trusted comment: "
ED25519 = b"Ed"
PREHASHED_ED25519 = b"ED"
# Algorithm, no key derivation, BLAKE2b checksum, then the unused salt and limits.
PLAIN_SECRET_HEAD = ED25519 + b"\0\0" + b"B2" + bytes(48)


class PublicKey(NamedTuple):
    id: bytes
    key: bytes

    @classmethod
    def parse(cls, text: bytes) -> PublicKey:
        """From a key file, or from its base64 line alone."""
        blob = _decode(_key_line(text), 42, "a minisign public key")
        if not blob.startswith(ED25519):
            raise TrustError("the public key is not an Ed25519 key; expected one made by keygen or minisign")
        return cls(blob[2:10], blob[10:])

    @property
    def name(self) -> str:
        return _key_name(self.id)

    def to_bytes(self) -> bytes:
        return _key_file(f"minisign public key {self.name}", ED25519 + self.id + self.key)


class SecretKey:
    def __init__(self, key_id: bytes, seed: bytes) -> None:
        from nacl.signing import SigningKey  # a browser only verifies

        self._signing_key = SigningKey(seed)
        self.public = PublicKey(key_id, bytes(self._signing_key.verify_key))

    @classmethod
    def generate(cls) -> SecretKey:
        return cls(os.urandom(8), os.urandom(32))

    @classmethod
    def parse(cls, text: bytes) -> SecretKey:
        """From a key file without a password, or from its base64 line alone."""
        blob = _decode(_key_line(text), 158, "a minisign secret key")
        if blob[:4] != PLAIN_SECRET_HEAD[:4]:
            raise TrustError(
                "the secret key has a password; use a key from `riido-train keygen`, "
                "and sign the finished model again with `minisign -Sm MODEL`"
            )
        secret = cls(blob[54:62], blob[62:94])
        if secret.public.key != blob[94:126]:
            raise TrustError("the secret key is damaged: its two halves do not belong together")
        return secret

    def to_bytes(self) -> bytes:
        keys = self.public.id + bytes(self._signing_key) + self.public.key
        checksum = hashlib.blake2b(ED25519 + keys, digest_size=32).digest()
        return _key_file("minisign secret key, without a password", PLAIN_SECRET_HEAD + keys + checksum)

    def sign(self, content: bytes) -> bytes:
        """The signature file. It holds no time, so signing twice gives the same bytes."""
        comment = f"sha256:{hashlib.sha256(content).hexdigest()}".encode()
        signature = self._signing_key.sign(hashlib.blake2b(content).digest()).signature
        comment_signature = self._signing_key.sign(signature + comment).signature
        head = _key_file("signature from riido-train", PREHASHED_ED25519 + self.public.id + signature)
        return head + TRUSTED + comment + b"\n" + base64.b64encode(comment_signature) + b"\n"


def verify(content: bytes, signature_file: bytes, keys: Iterable[PublicKey]) -> PublicKey:
    """The key that signed `content` and the signature's trusted comment."""
    lines = signature_file.strip().splitlines()
    if len(lines) != 4 or not lines[2].startswith(TRUSTED):
        raise TrustError("the signature file is malformed; expected minisign's four lines")
    blob = _decode(lines[1], 74, "a minisign signature")
    comment_signature = _decode(lines[3], 64, "a minisign comment signature")
    algorithm, key_id, signature = blob[:2], blob[2:10], blob[10:]
    if algorithm != PREHASHED_ED25519:
        raise TrustError("the signature is not in minisign's prehashed (ED) form; sign the model again")
    # An id is only a hint: several keys may carry it.
    named = [key for key in keys if key.id == key_id]
    if not named:
        raise TrustError(
            f"it is signed by key {_key_name(key_id)}, which is not trusted; "
            "give that public key with --public-key (public_key= in Python)"
        )
    # The second signature ties the trusted comment to the first.
    signed = [
        (hashlib.blake2b(content).digest(), signature),
        (signature + lines[2].removeprefix(TRUSTED), comment_signature),
    ]
    for key in named:
        if all(is_signed(message, its_signature, key.key) for message, its_signature in signed):
            return key
    raise TrustError("the signature does not match: the model or its signature was altered. Copy both again")


def _key_name(key_id: bytes) -> str:
    return key_id[::-1].hex().upper()


def _key_file(comment: str, blob: bytes) -> bytes:
    return UNTRUSTED + comment.encode() + b"\n" + base64.b64encode(blob) + b"\n"


def _key_line(text: bytes) -> bytes:
    """The line after the comment, as minisign reads it, or a key's line alone."""
    first, *rest = text.removeprefix(b"\xef\xbb\xbf").split(b"\n")
    return next((line for line in rest if line.strip() and not line.startswith(UNTRUSTED)), first)


def _decode(line: bytes, length: int, expected: str) -> bytes:
    try:
        blob = base64.b64decode(line.strip(), validate=True)
    except ValueError:
        raise TrustError(f"found text that is not base64; expected {expected}") from None
    if len(blob) != length:
        raise TrustError(f"found {len(blob)} bytes; expected {expected}, of {length}")
    return blob
