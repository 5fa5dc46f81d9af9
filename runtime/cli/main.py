"""`riido`: the command for people."""

import sys
from collections.abc import Sequence

from runtime.cli.commands import Commands, dispatch

COMMANDS: Commands = {
    "code": ("runtime.cli.code", "search a repository for code", "repo"),
    "refs": ("runtime.cli.refs", "list every line of a repository that holds a name", "repo"),
    "outline": ("runtime.cli.outline", "list what a file declares, or map a folder", "repo"),
    "mcp": ("runtime.cli.mcp", "serve repository search to a coding agent over stdio", "mcp"),
    "export-onnx": ("runtime.cli.export_onnx", "write a model as an ONNX graph", "onnx"),
    "search": ("runtime.cli.search", "find labels in a list, despite typos and by meaning", None),
    "complete": ("runtime.cli.complete", "complete a query from a model of a query log", None),
    "score": ("runtime.cli.score", "measure how predictable a text is, and find its odd spots", None),
    "inspect": ("runtime.cli.inspect", "show what a model holds and where it came from", None),
    "verify": ("runtime.cli.verify", "check that a model is whole and trusted", None),
}


def main(argv: Sequence[str] | None = None) -> int:
    return dispatch("riido", "Search with tiny signed models.", "riido inspect code", COMMANDS, argv)


if __name__ == "__main__":
    sys.exit(main())
