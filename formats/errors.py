"""The one family of errors that riido-hints raises."""

# A minisign secret key by its fixed start: plain, with a password, or its file in base64. It may be wrapped.
SECRET_KEY = r"(R?W?(QAAEIyAAAA|RTY0Iy)|dW50cnVzdGVkIGNvbW1lbnQ6)([\w+/=\\]|\s+(?=[\w+/=]{16}))*"


class RiidoError(Exception):
    """A refusal. Its message says what was found, what was expected and what to do."""

    def __init__(self, message: str = "") -> None:
        super().__init__(without_secret_keys(message))


class InputError(RiidoError, ValueError):
    """An argument, request or data file cannot be used as given."""


class FormatError(RiidoError):
    """A stored file is damaged, too large, too new or of another kind."""


class TrustError(RiidoError):
    """A model is not vouched for by a trusted key or a pinned digest."""


class MissingExtraError(RiidoError, ImportError):
    """A feature needs an optional dependency that is not installed."""


def missing_extra(extra: str, cause: ImportError) -> MissingExtraError:
    return MissingExtraError(
        f"this needs the '{extra}' extra ({cause}); install riido-hints again with it, from its wheel, "
        f"Git URL or folder, as in: pip install '.[{extra}]'"
    )


def brief(value: object) -> str:
    """A value as it appears in a message: quoted, on one line and short."""
    text = without_secret_keys(repr(value[:80] if isinstance(value, str | bytes) else value))
    return text if len(text) <= 80 else text[:77] + "..."


def without_secret_keys(message: str) -> str:
    import re  # not needed until something is refused

    return re.sub(SECRET_KEY, "<secret key>", message)
