"""Tiny signed search models, loaded and scored in-process.

Names resolve on first use, so a command imports only what it runs.
"""

__version__ = "0.3.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.errors import FormatError as FormatError
    from formats.errors import InputError as InputError
    from formats.errors import MissingExtraError as MissingExtraError
    from formats.errors import RiidoError as RiidoError
    from formats.errors import TrustError as TrustError
    from runtime.export import export_onnx as export_onnx
    from runtime.hints.hit import Hit as Hit
    from runtime.hints.index import HintIndex as HintIndex
    from runtime.labels.index import LabelIndex as LabelIndex
    from runtime.loading import load as load
    from runtime.ngram.completion import Completion as Completion
    from runtime.ngram.model import NgramModel as NgramModel
    from runtime.repo.repository import Repository as Repository

_HOMES = {
    "Completion": "runtime.ngram.completion",
    "FormatError": "formats.errors",
    "HintIndex": "runtime.hints.index",
    "Hit": "runtime.hints.hit",
    "InputError": "formats.errors",
    "LabelIndex": "runtime.labels.index",
    "MissingExtraError": "formats.errors",
    "NgramModel": "runtime.ngram.model",
    "Repository": "runtime.repo.repository",
    "RiidoError": "formats.errors",
    "TrustError": "formats.errors",
    "export_onnx": "runtime.export",
    "load": "runtime.loading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'runtime' has no attribute {name!r}")
    value = globals()[name] = getattr(__import__(_HOMES[name], fromlist=[name]), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
