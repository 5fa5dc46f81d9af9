"""`riido-train sign`."""

import argparse
from pathlib import Path

from formats.container import MAX_FILE_BYTES
from formats.files import read_capped, write_atomically
from runtime.loading import from_bytes
from trainer.signing import find_secret_key, signature_path

EXAMPLE = "riido-train sign team.riido --key team.key"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a .riido file")
    parser.add_argument("--key", help="the secret key (default: RIIDO_SECRET_KEY, or the one from keygen)")


def run(arguments: argparse.Namespace) -> int:
    key = find_secret_key(arguments.key)
    file = read_capped(arguments.model, MAX_FILE_BYTES)
    from_bytes(file)  # never vouch for a file that will not load
    write_atomically(signature_path(arguments.model), key.sign(file))
    print(f"Signed with key {key.public.name}: {signature_path(arguments.model)}")
    return 0
