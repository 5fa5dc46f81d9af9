"""`riido-train lexicon`."""

import argparse

from runtime.cli.commands import table_options
from trainer.job.command import add_job_flags, add_start_flag, starting_model, train
from trainer.lexicon.reading import COLUMNS, read_translations
from trainer.lexicon.task import LexiconPlan, LexiconTask

EXAMPLE = """riido-train lexicon locale/pt/LC_MESSAGES/*.po -o team.riido
riido-train lexicon locales/en.json locales/ko.json glossary.csv -o team.riido"""


def configure(parser: argparse.ArgumentParser) -> None:
    data = ".po files, JSON locale files with their English one, or tables with the columns text and english"
    add_job_flags(parser, data, list(COLUMNS))
    add_start_flag(parser)
    parser.add_argument(
        "--language",
        metavar="CODE",
        help="of the texts, such as ko; en for jargon (default: as each file shows)",
    )


def run(arguments: argparse.Namespace) -> int:
    return train(arguments, lambda: _task(arguments))


def _task(arguments: argparse.Namespace) -> LexiconTask:
    plan = LexiconPlan.read(arguments.plan, language=arguments.language)
    files = read_translations(arguments.data, table_options(arguments))
    return LexiconTask(
        plan, files, starting_model(arguments, "lexicon", "lexicon"), keeps_test_set=arguments.final
    )
