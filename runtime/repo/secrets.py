"""Recognises files that usually hold secrets, so that no index or training set copies them."""

import re

FOLDERS = frozenset({".aws", ".azure", ".docker", ".gnupg", ".kube", ".secrets", ".ssh"})

_DATA_SUFFIX = r"(?:cfg|conf|csv|ini|json|properties|toml|txt|xml|ya?ml)"
_WHOLE_NAME = re.compile(
    rf"""
      \.env(?:rc)?(?:[._-].*)? | \.dev\.vars | local_settings\.py | wp-config\.php
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|boto)
    | \.\w+_history | id_(?:rsa|dsa|ecdsa|ed25519).* | kubeconfig | shadow | \.vault[_-]?(?:pass|token).*
    | \.?(?:secrets?|credentials?|passwords?|tokens?|api[_-]?keys?)(?:\.{_DATA_SUFFIX})?
    | (?:.*[._-])?(?:secrets?|credentials?|service[_-]?account)(?:[._-].*)?\.{_DATA_SUFFIX}
    | .*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|asc|ovpn|secrets?)
    | .*\.(?:tfvars(?:\.json)?|tfstate(?:\.backup)?)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_PRIVATE_KEY = re.compile(rb"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]){1,80}(?:[\w+/]{40}|Proc-Type)")


def has_secret_name(name: str) -> bool:
    """Whether files of this name, such as `.env` or `id_rsa`, usually hold secrets."""
    return _WHOLE_NAME.fullmatch(name) is not None


def holds_private_key(content: bytes) -> bool:
    """Whether the content has a PEM private key in it, as opposed to a mention of one."""
    return _PRIVATE_KEY.search(content) is not None
