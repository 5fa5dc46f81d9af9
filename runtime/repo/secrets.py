"""Recognises files that usually hold secrets, so that no index or training set copies them."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from runtime.repo.languages import Language, language_of

# Nothing in these is searched.
FOLDERS = frozenset({".aws", ".azure", ".docker", ".envs", ".gnupg", ".kube", ".secrets", ".ssh"})

# In these, and in copies of those above, only source code and manuals are.
_SECRET_FOLDER = re.compile(
    r"""(?:^|/) (?: (?:[^/]*[._-])? (?:secrets?|credentials?|creds) | \.?(?:passwords|private[_-]?keys)
        | \.(?:aws|azure|docker|envs?|gnupg|kube|ssh) | \.config/(?:gh|gcloud|rclone) )
    (?: ~ | [._ -] (?:d|bak|backup|old|orig|copy|local|dev|staging|prod|production|\d+) )* /""",
    re.VERBOSE,
)
# What editors, file managers and people add to the name of a copy.
_COPY_MARK = re.compile(
    r"""(?: [~\#] | [._ -]+ (?: bak|bk|bkp|backup|old|orig|saved?|sw[a-p]|un|tmp|temp|copy|new|prev|rej
    | disabled|\d|local|dev|development|stag(?:e|ing)|prod|production|live ) \d*
    | [ ]?\(\d+\) )(?= (?:\.\w+)? $ )""",
    re.VERBOSE,
)
_KEY_SUFFIX = re.compile(
    r"\.(?:asc|creds|credentials|env|gpg|jks|kdbx|key|keystore|keytab|kubeconfig|ovpn|p8|p12|pem|pfx|ppk"
    r"|pass|passwd|password|secrets?|tfstate|tfvars|pkrvars|token)(?:\.(?:hcl|json|txt|ya?ml))?$"
)
_WHOLE_NAME = re.compile(
    r"""[.\#]?(?:
      \.env(?:rc)?(?:[._ -].*)? | \.dev\.vars | \.flaskenv | local_settings\.py | wp-config(?:\.\w+)?\.php
    | (?:dot)?env(?:\.(?:list|te?xt|vars))?
    | env\.(?:local|dev|development|staging|prod|production) | auth\.json | local\.settings\.json
    | key(?:store)?\.properties | (?:pgpass|rclone)\.conf | \.(?:authinfo|renviron|terraformrc)
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|s3cfg|boto)
    | \.docker(?:cfg|configjson)
    | \.\w+_history | id_(?:rsa|dsa|ecdsa|ed25519).* | shadow | \.vault[_-]?(?:pass|token).*
    )""",
    re.VERBOSE | re.DOTALL,
)
_SECRET_WORDS = re.compile(
    r"""\b(?: secrets? | credentials? | creds | service[ ]?account | kube[ ]?config | adminsdk
        | tfvars | pkrvars | tfstate )\b
    | (?: (?<!reset[ ]) (?<!forgot[ ]) (?<!change[ ]) \b pass(?:words?|wd|phrase)?
        | \b (?:api|access|auth|oauth|refresh)? token | (?:^|\b(?:api|access|auth|oauth|refresh)[ ]?) tokens
        | \b (?:api|access|private|secret|signing|master|encryption|license|ssh|deploy|sa) [ ]? keys?
        | [ ] (?:key|pat) )$
    | \b api [ ]? keys? \b
    | ^ (?:password|token) [ ] (?:for|db|admin|root|git\w+|npm|pypi|slack|aws|api) \b""",
    re.VERBOSE,
)
# A script or a note is a secret if its name ends in one, unless it says what is done with the secret.
_SECRET_NOTE = re.compile(
    r"""(?! (?: about | add | change | check | copy | create | decrypt | delete | encrypt | fetch | find
        | forgot | gen | generate | get | how | load | make | manage | read | refresh | renew | reset | rotate
        | scan | set | setup | sync | update | upload | use | verify
        | (?!staging|signing|billing)\w+ing ) [ ] )
    (?:.*[ ])? (?: secrets? | credentials? | creds | pass(?:words?|wd|phrases?) | token
        | (?:api|access|auth) [ ]? tokens | (?:api|access|private|secret) [ ]? keys? )""",
    re.VERBOSE,
)
# Source code in languages that searches have no record of, as in `render_pass.glsl` and `token.el`.
_OTHER_SOURCE = re.compile(
    r"\.(?:ad[bs]|asm|coffee|comp|cr|cuh?|elm?|f\d\d|frag|gd|gleam|[gh]lsl|hx|lisp|ll?|metal|pas|purs|res|rkt"
    r"|s|scm|sv|tcl|v|vala|vb|vert|vhdl?|vim|wgsl|yy?)$"
)
_KEPT_NAMES = 1 << 16  # Without a watcher, each search walks the tree again.
_SHELLS = ("bash", "powershell")
_STEM_END = re.compile(r"(?<=.)\.|$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

_PEM_HEADER = re.compile(rb"PRIVATE(?:%20|\W{1,16})KEY(?: BLOCK)?[\s\"'`+,.]*+-{4}")
_PEM_BODY_BYTES = 600
# A body that follows with only quotes, escapes and comment markers between its lines.
_BREAK = rb"(?:\\+[rn]|%0[ADad]|[\W_])*+"
_PEM_BODY = re.compile(rb"%b(?:[A-Za-z0-9+/]{40}|Proc-Type)|(?:%b[A-Za-z0-9+/]{12,}+){4}" % (_BREAK, _BREAK))
_BASE64 = re.compile(rb"(?=[^\W_]*[a-z+/])[A-Za-z0-9+/]{24,}")
_MIN_BODY_CHARACTERS = 48
# How keys start in Base64, whatever became of their header: PKCS #1, PKCS #8 for RSA, elliptic curves and
# Ed25519, SEC 1; OpenSSH; and a whole PEM file that is encoded again. Apart, each is found quickly.
_KEY_STARTS = (
    re.compile(
        rb"M(?:II...IBAAK[BC]|II...IBADANBgkqhkiG9w0BAQEFAAS|IG[H2]AgEAMB[AM]G|C4CAQAwBQYDK2VwBCIEI"
        rb"|HcCAQEEI|IGkAgEBBD)[A-Za-z0-9+/]{16}"
    ),
    re.compile(rb"b3BlbnNzaC1rZXktdjEA[A-Za-z0-9+/]{16}"),
    re.compile(rb"LS0tLS1CRUdJTiB\w{0,16}?(?:QUklWQVRFIEtF|UFJJVkFURSBL|BSSVZBVEUgS0)[A-Za-z0-9+/]{16}"),
    re.compile(rb"Private-Lines: \d+%b[A-Za-z0-9+/]{16}" % _BREAK),  # PuTTY
    re.compile(rb"RW(?:QAAE|RTY0)Iy[A-Za-z0-9+/]{100}"),  # minisign, as our own keys are
    re.compile(rb"AGE-(?:SECRET-KEY-(?:PQ-)?|PLUGIN-[A-Z0-9-]{1,40}-)1[02-9AC-HJ-NP-Z]{30}"),
)


def name_test(folder: str) -> Callable[[str], bool]:
    """Tells which of a folder's files usually hold secrets, as `.env` and `secrets/db.txt` do."""
    if _SECRET_FOLDER.search(folder.lower()):
        return lambda name: _is_secret_name(name) or not _is_written(language_of(name))
    return _is_secret_name


@lru_cache(_KEPT_NAMES)
def _is_secret_name(name: str) -> bool:
    language = language_of(name)
    if language and _is_program(language):  # as most files are
        return _WHOLE_NAME.fullmatch(name.lower()) is not None
    # The name as it is, and then as it was before each copy. The earliest says what kind of file it is.
    names = [name]
    while not _is_written(language) and (mark := _COPY_MARK.search(name.lower())):
        names.append(name := name[: mark.start()] + name[mark.end() :])
        language = language_of(name)
    if any(_WHOLE_NAME.fullmatch(one.lower()) for one in names):
        return True
    if language and _is_written(language):
        if _is_program(language):
            return False
        return any(_SECRET_NOTE.fullmatch(_words(stem)) for stem in _stems(name))
    return not _OTHER_SOURCE.search(name.lower()) and any(
        _KEY_SUFFIX.search(stem.lower()) or _SECRET_WORDS.search(_words(stem))
        for one in names
        for stem in _stems(one)
    )


def _is_program(language: Language) -> bool:
    return language.content == "source" and language.name not in _SHELLS


def _is_written(language: Language | None) -> bool:
    """Whether it is that of source code or of a manual, which speak of secrets more often than hold them."""
    return language is not None and language.content in ("source", "docs")


def _stems(name: str) -> list[str]:
    """The name, and what is left of it without each of its suffixes in turn."""
    return [name[: end.start()] for end in _STEM_END.finditer(name)]


def _words(stem: str) -> str:
    return " ".join(_WORD.findall(stem)).lower()


def holds_private_key(content: bytes) -> bool:
    """Whether the content has a private key in it, however quoted, as opposed to a mention of one."""
    for before, after in pairwise(_PEM_HEADER.split(content)):
        body = after[:_PEM_BODY_BYTES]
        encoded = sum(len(run) for run in _BASE64.findall(body) if _looks_random(run))
        if b"END" not in before[-16:] and (_PEM_BODY.match(body) or encoded >= _MIN_BODY_CHARACTERS):
            return True
    return any(start.search(content) for start in _KEY_STARTS)


def _looks_random(run: bytes) -> bool:
    """Two fifths of Base64 are capitals, and far less of an identifier, path or digest."""
    return sum(65 <= byte <= 90 for byte in run) >= len(run) / 4
