"""Gather the code model's pairs: python -m trainer.recipes.code_sources data/hints -o pairs"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from formats.errors import RiidoError
from runtime.folders import cache_folder
from trainer.recipes.code_sources import gather


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m trainer.recipes.code_sources", description=__doc__)
    parser.add_argument("evaluation_sets", type=Path, help="BEIR folders whose texts are left out")
    parser.add_argument("-o", "--output", type=Path, required=True, help="folder for the pairs")
    parser.add_argument("--cache", type=Path, default=cache_folder("sources"))
    arguments = parser.parse_args()
    try:
        with ProcessPoolExecutor() as executor:
            gather(arguments.output, arguments.evaluation_sets, arguments.cache, executor)
    except RiidoError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
