"""Recognises files that usually hold secrets, so that no index or training set copies them."""

import re

FOLDERS = frozenset({".aws", ".azure", ".docker", ".gnupg", ".kube", ".secrets", ".ssh"})

_SUFFIX = re.compile("asc|env|gpg|jks|kdbx|key|keystore|ovpn|p8|p12|pem|pfx|ppk|secrets?|tfstate|tfvars")
_WHOLE_NAME = re.compile(
    r"""
      \.env(?:rc)?(?:[._-].*)? | \.dev\.vars | local_settings\.py | wp-config\.php
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|boto)
    | \.\w+_history | id_(?:rsa|dsa|ecdsa|ed25519).* | kubeconfig | shadow | \.vault[_-]?(?:pass|token).*
    """,
    re.VERBOSE | re.DOTALL,
)
# `secrets.yml` holds secrets, while `secrets.py` is usually code that handles them.
_DATA_SUFFIX = re.compile("|backup|cfg|conf|csv|ini|json|properties|toml|txt|xml|ya?ml")
_DATA_STEM = re.compile(
    r"""
      \.?(?:passwords?|tokens?|api[_-]?keys?)
    | (?:.*[._-])?(?:secrets?|credentials?|service[_-]?account|tfvars|tfstate)(?:[._-].*)?
    """,
    re.VERBOSE | re.DOTALL,
)
_PRIVATE_KEY = re.compile(rb"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]){1,80}(?:[\w+/]{40}|Proc-Type)")


def has_secret_name(name: str) -> bool:
    """Whether files of this name, such as `.env` or `id_rsa`, usually hold secrets."""
    name = name.lower()
    stem, _, suffix = name.rpartition(".")
    if not stem:
        stem, suffix = name, ""
    is_secret_data = _DATA_SUFFIX.fullmatch(suffix) and _DATA_STEM.fullmatch(stem)
    return bool(is_secret_data or _SUFFIX.fullmatch(suffix) or _WHOLE_NAME.fullmatch(name))


def holds_private_key(content: bytes) -> bool:
    """Whether the content has a PEM private key in it, as opposed to a mention of one."""
    return _PRIVATE_KEY.search(content) is not None
