"""`formats.ed25519` for a browser: the function of libsodium that PyNaCl calls, called directly."""

import cython
from cython.cimports.sodium import crypto_sign_ed25519_verify_detached


def is_signed(message: bytes, signature: bytes, public_key: bytes) -> bool:
    if (len(signature), len(public_key)) != (64, 32):
        raise ValueError("an Ed25519 signature has 64 bytes, and its key 32")
    size: cython.ulonglong = len(message)
    return bool(crypto_sign_ed25519_verify_detached(signature, message, size, public_key) == 0)
