cdef extern from "crypto_sign_ed25519.h":
    int crypto_sign_ed25519_verify_detached(
        const unsigned char *signature, const unsigned char *message, unsigned long long size, const unsigned char *key
    )
