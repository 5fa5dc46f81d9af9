"""What the commands that search a repository share."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from typing import TYPE_CHECKING, Any

from runtime.cli.commands import add_lexicon_flag, add_trust_flags, lexicon_of, load_model
from runtime.cli.exits import printable
from runtime.cli.highlight import highlighted, wants_color
from runtime.repo.kinds import CONTENTS
from runtime.repo.survey import start_survey

if TYPE_CHECKING:
    from runtime.repo.repository import Repository
    from runtime.repo.snippets import Line


def add_folder_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", default=".", help="the folder (default: this one)"
    )


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="code", help="a bundled name or a .riido file (default: code)")
    add_lexicon_flag(parser)
    add_trust_flags(parser)


def add_filter_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--path", action="append", metavar="GLOB", help="only these paths, or with ! not these"
    )
    parser.add_argument("--language", action="append", metavar="NAME", help="only files in this language")
    parser.add_argument("--content", choices=CONTENTS, help="only files of this kind")


def filters_of(arguments: argparse.Namespace) -> dict[str, Any]:
    return {"paths": arguments.path, "languages": arguments.language, "content": arguments.content}


def open_once(folder: str, arguments: argparse.Namespace) -> Repository:
    """For a process that asks one question. What a command imports after this overlaps the survey."""
    gc.disable()  # The process is short, and its many tuples form no cycles.
    survey = start_survey(folder)
    from runtime.repo.repository import Repository

    model = load_model(arguments.model, arguments)
    return Repository(folder, model, lexicon=lexicon_of(arguments), early_survey=survey)


def finish(*notes: str) -> int:
    """Notes go to standard error, so that a pipe gets the results alone."""
    sys.stdout.flush()
    for note in filter(None, notes):
        print(printable(note), file=sys.stderr)
    gc.freeze()  # spares the collection at exit
    return 0


def shown_path(path: str, arguments: argparse.Namespace) -> str:
    """Joined to the folder as it was typed, a path opens from where the user stands."""
    return os.path.join(arguments.folder, path).removeprefix("./")


def shown_line(line: Line, arguments: argparse.Namespace) -> str:
    return highlighted(line.text, line.spans if wants_color(arguments) else [], shown_text)


def shown_text(text: str) -> str:
    """Safe for a terminal, with its tabs."""
    return "\t".join(map(printable, text.split("\t")))
