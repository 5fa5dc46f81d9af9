"""Mine the code model's commits: python -m trainer.recipes.code_commits clones -o commits"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from formats.errors import RiidoError
from trainer.recipes.code_commits import gather, pinned


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m trainer.recipes.code_commits", description=__doc__)
    parser.add_argument("clones", type=Path, help="holds each repository of pins.toml, as OWNER/NAME")
    parser.add_argument("-o", "--output", type=Path, required=True, help="folder for the commits")
    arguments = parser.parse_args()
    try:
        with ProcessPoolExecutor() as executor:
            gather(pinned(), arguments.clones.resolve(), arguments.output, executor)
    except RiidoError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
