"""Completions from a query log, and a menu ordered by the same log.

riido-train keygen
riido-train ngram --log search_log.csv --no-users -o queries.riido
python complete_queries.py queries.riido pr
"""

import sys

import runtime

MENU = ["Print", "Profile", "Projects", "Privacy", "Pricing plans", "Reset password"]


def main(model_file: str, typed: str) -> None:
    queries = runtime.load(model_file)
    print("Searches:", ", ".join(completion.text for completion in queries.complete(typed, limit=3)))
    menu = runtime.LabelIndex(MENU, prior=queries)
    print("Menu:", ", ".join(hit.label for hit in menu.search(typed, limit=3)))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
