"""`riido verify`: check that a model is whole and trusted, and say who vouches for it."""

import argparse

from formats.errors import TrustError
from runtime.cli import inspect
from runtime.cli.commands import load_model

EXAMPLE = "riido verify team.riido --public-key team.pub"

configure = inspect.configure


def run(arguments: argparse.Namespace) -> int:
    model = load_model(arguments.model, arguments)
    if model.trust == "unverified":
        raise TrustError(
            f"{arguments.model} is well formed, but --unverified skipped the check of its origin"
        )
    inspect.show(inspect.identity(model), arguments.json)
    return 0
