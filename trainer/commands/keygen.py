"""`riido-train keygen`."""

import argparse
from pathlib import Path

from trainer.signing import default_key_path, generate_keys

EXAMPLE = "riido-train keygen\nriido-train keygen -o team.key"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="KEY",
        help="the secret key's path (default: your configuration folder, where the pair needs no flags)",
    )


def run(arguments: argparse.Namespace) -> int:
    secret_path = arguments.output or default_key_path()
    public_path = generate_keys(secret_path)
    print(f"Secret key: {secret_path} (keep it private)")
    print(f"Public key: {public_path} (give it to those who load your models)")
    return 0
