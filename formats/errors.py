"""The one family of errors that riido-hints raises."""


class RiidoError(Exception):
    """A refusal. Its message says what was found, what was expected and what to do."""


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
        f"this needs the '{extra}' extra ({cause}); in the riido-hints folder, run: pip install '.[{extra}]'"
    )


def brief(value: object) -> str:
    """A value as it appears in a message: quoted, on one line and short."""
    text = repr(value[:80] if isinstance(value, str | bytes) else value)
    return text if len(text) <= 80 else text[:77] + "..."
