"""`riido-train`: make, sign and judge models."""

import sys
from collections.abc import Sequence

from runtime.cli.commands import Commands, dispatch

COMMANDS: Commands = {
    "ranker": ("trainer.ranker.command", "train a model that orders code for a query", "train"),
    "encoder": ("trainer.commands.encoder", "train or adapt a model of meaning and spelling", "train"),
    "gate": ("trainer.gate.command", "train a gate that skips useless helper calls", "train"),
    "lexicon": ("trainer.lexicon.command", "learn a language or jargon from translation files", "train"),
    "mine": ("trainer.commands.mine", "make training pairs from a source tree's doc comments", "repo"),
    "ngram": ("trainer.ngram.command", "train a model of text or of a query log", "train"),
    "keygen": ("trainer.commands.keygen", "make a key pair for signing models", None),
    "sign": ("trainer.commands.sign", "sign a model file", None),
    "evaluate": ("trainer.commands.evaluate", "measure a model beside its controls", "train"),
}
EXAMPLE = "riido-train keygen\nriido-train ranker pairs.csv -o team.riido"


def main(argv: Sequence[str] | None = None) -> int:
    return dispatch("riido-train", "Make, sign and judge models.", EXAMPLE, COMMANDS, argv)


if __name__ == "__main__":
    sys.exit(main())
