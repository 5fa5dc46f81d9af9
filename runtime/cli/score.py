"""`riido score`: how predictable a text is, and where it is odd."""

import argparse
import json
import sys
from typing import Any

from formats.errors import InputError
from formats.files import read_at_most, read_capped
from runtime.cli.commands import add_trust_flags, load_model
from runtime.cli.exits import printable
from runtime.ngram.model import NgramModel
from runtime.ngram.outliers import odd_words

EXAMPLE = (
    "riido score notes.txt --model text.riido --adapt\nriido score notes.txt --model text.riido --odd 10"
)
MAX_TEXT_BYTES = 1_000_000_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="the texts (default, or -: standard input)")
    parser.add_argument("--model", required=True, help="a model from `riido-train ngram`")
    parser.add_argument("--adapt", action="store_true", help="also learn from each text while reading it")
    parser.add_argument(
        "--odd", type=int, default=0, metavar="N", help="list the N oddest words, such as typos"
    )
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each text")
    add_trust_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.odd < 0:
        raise InputError(f"--odd is {arguments.odd}; expected 0 or more")
    model = load_model(arguments.model, arguments, "ngram")
    for name in arguments.files or ["-"]:
        result = {"file": name, **_measure(model, _read(name), arguments.adapt, arguments.odd)}
        print(json.dumps(result) if arguments.json else _readable(result))
    return 0


def _read(name: str) -> bytes:
    if name != "-":
        return read_capped(name, MAX_TEXT_BYTES)
    text = read_at_most(sys.stdin.buffer, MAX_TEXT_BYTES + 1)
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"standard input is above the limit of {MAX_TEXT_BYTES:,} bytes; score it in parts")
    return text


def _measure(model: NgramModel, text: bytes, adapt: bool, odd: int) -> dict[str, Any]:
    result: dict[str, Any] = {
        "bytes": len(text),
        "adapt": adapt,
        "bits_per_byte": model.bits_per_byte(text, adapt),
    }
    if odd:
        result["odd"] = [word._asdict() for word in odd_words(text, model.rescore(text), odd)]
    return result


def _readable(result: dict[str, Any]) -> str:
    name = result["file"]
    lines = [f"{name}: {result['bits_per_byte']:.3f} bits per byte, {result['bytes']:,} bytes"]
    lines += [
        f"{name}:{odd['line']}:{odd['column']}: {odd['word']} (oddness {odd['oddness']:.1f})"
        for odd in result.get("odd", ())
    ]
    return "\n".join(map(printable, lines))
