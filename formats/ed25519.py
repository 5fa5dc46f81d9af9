"""Checking one Ed25519 signature. PyNaCl cannot run in a browser, where `web/python` has this module."""

from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey


def is_signed(message: bytes, signature: bytes, public_key: bytes) -> bool:
    try:
        VerifyKey(public_key).verify(message, signature)
    except BadSignatureError:
        return False
    return True
