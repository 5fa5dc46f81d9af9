"""Models as ONNX graphs, for programs in other languages. See docs/onnx.md."""

import importlib
import os

from formats.errors import InputError, missing_extra
from formats.files import FilePath, checked_path, write_atomically
from runtime.loading import KINDS, resolve
from runtime.model import Model


def export_onnx(
    model: Model | FilePath, path: FilePath, *, encoder: bool = False, text: bool = False
) -> None:
    """Write a loaded model, a bundled one or a trusted file as an ONNX graph of standard operators.

    :param encoder: write a ranker's encoder, in place of its coefficients.
    :param text: write a ranker that reads a query and its candidates, in place of their features.
    """
    if encoder and text:
        raise InputError("a graph is either an encoder or a ranker that reads text; choose one of the two")
    path, source = checked_path(path), resolve(model, ["ranker"] if text else list(KINDS))
    if source is None:
        raise InputError("the model is None; expected a loaded model, a bundled name or a path")
    if source.kind == "lexicon":
        raise InputError("a lexicon has no ONNX form; give a graph the words from `Lexicon.translate`")
    part = getattr(source, "encoder", None) if encoder and source.kind != "encoder" else source
    if part is None:
        raise InputError(f"this {source.kind} has no encoder; export it without that option")
    if os.path.lexists(path) and not os.path.realpath(path).lower().endswith(".onnx"):
        raise InputError(f"{path} exists and is not an .onnx file; name another, such as model.onnx")
    try:
        exporter = importlib.import_module(f"{__name__}.{'text_ranker' if text else part.kind}")
    except ModuleNotFoundError as error:
        raise missing_extra("onnx", error) from None
    identity = {"kind": part.kind, "feature_version": str(source.feature_version), "sha256": source.digest}
    write_atomically(path, exporter.build(part).to_bytes(identity))
