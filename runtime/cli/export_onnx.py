"""`riido export-onnx`: a model as an ONNX graph."""

import argparse
import os

from runtime.cli.commands import add_trust_flags, load_model
from runtime.cli.exits import printable
from runtime.export import export_onnx

EXAMPLE = "riido export-onnx labels-32k -o labels.onnx\nriido export-onnx code --text -o code.onnx"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a bundled name or a .riido file")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="where to write (default: the model's name plus .onnx)"
    )
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--text", action="store_true", help="export a ranker that reads a query and documents")
    part.add_argument("--encoder", action="store_true", help="export a ranker's encoder")
    add_trust_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    name = os.path.basename(arguments.model).removesuffix(".riido")
    output = arguments.output or name + "-encoder" * arguments.encoder + "-text" * arguments.text + ".onnx"
    export_onnx(
        load_model(arguments.model, arguments), output, encoder=arguments.encoder, text=arguments.text
    )
    print(printable(f"{output}: {os.path.getsize(output):,} bytes"))
    return 0
