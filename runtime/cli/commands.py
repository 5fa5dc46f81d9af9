"""Subcommands for `riido` and `riido-train`. Only the one that runs is imported.

A command's module has `EXAMPLE`, `configure(parser)` and `run(arguments) -> exit status`.
"""

import argparse
import importlib
import io
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

import runtime
from formats.errors import InputError, missing_extra, without_secret_keys
from runtime.cli.exits import BAD_USAGE, run_guarded

if TYPE_CHECKING:
    from runtime.tables import TableOptions

# A command's name, then its module, its summary, and the extra that it needs, if any.
Commands = Mapping[str, tuple[str, str, str | None]]


class _DiscreetParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error("the arguments are wrong, and hold a secret key; only --key takes one, in quotes")


def dispatch(program: str, about: str, example: str, commands: Commands, argv: Sequence[str] | None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")

    def run() -> int:
        parser_class = _DiscreetParser if _holds_key(" ".join(words)) else argparse.ArgumentParser
        parser = parser_class(program, description=about, **_with_example(example))
        parser.add_argument("--version", action="version", version=f"{program} {runtime.__version__}")
        choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for name, (module_name, summary, extra) in commands.items():
            if words[:1] != [name]:
                choices.add_parser(name, help=summary)
                continue
            with _needing(extra):
                module = importlib.import_module(module_name)
                command = choices.add_parser(name, description=summary, **_with_example(module.EXAMPLE))
                module.configure(command)
                # On Python 3.11, intermixed parsing loses the `--` before a query such as `--dry-run`.
                arguments = (command.parse_args if "--" in words else command.parse_intermixed_args)(
                    words[1:]
                )
                _refuse_stray_key(arguments)
                return int(module.run(arguments))
        parser.parse_args(words)  # prints the help, the version or the error, and exits
        return BAD_USAGE

    return run_guarded(program, run)


def add_trust_flags(parser: argparse.ArgumentParser) -> None:
    trust = parser.add_argument_group("trust in a model file")
    trust.add_argument("--public-key", action="append", metavar="KEY", help="trust this minisign key")
    trust.add_argument("--sha256", metavar="DIGEST", help="require the model to have this digest")
    trust.add_argument("--unverified", action="store_true", help="load a model that nobody vouches for")


def add_table_flags(parser: argparse.ArgumentParser, roles: Sequence[str]) -> None:
    def column(text: str) -> tuple[str, str]:
        given, _, heading = text.partition("=")
        role = given.strip().lower().replace("_", " ").replace("-", " ")
        if role not in roles or not heading.strip():
            raise argparse.ArgumentTypeError(f"expected ROLE=HEADING, where ROLE is {' or '.join(roles)}")
        return role, heading.strip()

    tables = parser.add_argument_group("reading tables")
    tables.add_argument("--encoding", metavar="NAME", help="a code page such as cp949 (default: Unicode)")
    tables.add_argument(
        "--column",
        action="append",
        type=column,
        default=[],
        metavar="ROLE=HEADING",
        help=f"read the column with this heading as one of: {', '.join(roles)}",
    )


def table_options(arguments: argparse.Namespace) -> "TableOptions":
    from runtime.tables import TableOptions  # most commands read no table

    return TableOptions(arguments.encoding, arguments.column)


def add_lexicon_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lexicon", metavar="MODEL", help="for other languages: a .riido file, or none (default: bundled)"
    )


def load_model(source: str, arguments: argparse.Namespace, *kinds: str, pinned: bool = True) -> Any:
    """A model under the trust flags, of one of `kinds` if any are named.

    :param pinned: whether `--sha256` is this file's. One digest cannot pin two.
    """
    from runtime.loading import load, resolve

    digest = arguments.sha256 if pinned else None
    model = load(source, public_key=arguments.public_key, sha256=digest, unverified=arguments.unverified)
    return resolve(model, kinds) if kinds else model


def optional_model(source: str, arguments: argparse.Namespace, *kinds: str, pinned: bool = True) -> Any:
    return None if is_none(source) else load_model(source, arguments, *kinds, pinned=pinned)


def is_none(source: str) -> bool:
    return source.lower() == "none"


def lexicon_of(arguments: argparse.Namespace, *, pinned: bool = False) -> Any:
    """What `--lexicon` says, as `lexicon=` takes it."""
    from runtime.loading import DEFAULT_LEXICON

    if not arguments.lexicon:
        return DEFAULT_LEXICON
    return optional_model(arguments.lexicon, arguments, "lexicon", pinned=pinned)


def _refuse_stray_key(arguments: argparse.Namespace) -> None:
    """As a file's name or a query, a secret key would be printed or stored."""
    for name, value in vars(arguments).items():
        if name != "key" and _holds_key(str(value)):
            raise InputError(f"found a secret key given as {name.replace('_', ' ')}; only --key takes one")


def _holds_key(text: str) -> bool:
    return without_secret_keys(text) != text


def _with_example(example: str) -> dict[str, Any]:
    lines = "".join(f"\n  {line}" for line in example.splitlines())
    formatter = argparse.RawDescriptionHelpFormatter
    return {"epilog": f"example:{lines}", "formatter_class": formatter, "allow_abbrev": False}


@contextmanager
def _needing(extra: str | None) -> Iterator[None]:
    """A command may import its extra at any point, not only at its start."""
    try:
        yield
    except ModuleNotFoundError as error:
        if extra is None:
            raise
        raise missing_extra(extra, error) from None
