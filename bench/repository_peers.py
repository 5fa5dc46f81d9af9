"""The peers of `Repository`. Each takes a folder and queries, and gives the ten best places for each.

semble runs in an environment of its own. There this file is a script, so it imports nothing from the project.
"""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

DECLARING = r"\b(def\w*|class|struct|enum|interface|trait|type|func|fun|fn|function|const|va[lr]|let)"


def save_stand_in_model(python: Path, folder: Path | str) -> None:
    """A random table as wide as semble's own, which costs the same time."""
    subprocess.run([python, "-P", __file__, "table", folder], check=True)


def semble(
    python: Path, folder: Path, queries: list[str], limit: int = 10
) -> list[list[tuple[str, int, int]]]:
    """With a stand-in for its model, which is given no weight."""
    with tempfile.TemporaryDirectory() as scratch:
        save_stand_in_model(python, f"{scratch}/table")
        command = [python, "-P", __file__, "search", folder, f"{scratch}/table", str(limit)]
        environment, asked = os.environ | {"XDG_CACHE_HOME": scratch}, json.dumps(queries).encode()
        return json.loads(
            subprocess.run(command, input=asked, env=environment, capture_output=True, check=True).stdout
        )


def ripgrep_version() -> str:
    return " ".join(subprocess.check_output(["rg", "--version"], text=True).split()[:2])


def ripgrep(folder: Path, query: str) -> list[tuple[str, int, int]]:
    """As an agent would: a name's declaration, then the text as it stands, then files by their rare words."""
    query = query.strip()
    found = []
    if re.fullmatch(r"\w+", query):
        found += _lines(folder, "-e", rf"{DECLARING}\s+(\([^)]*\)\s*|\w+[.:])?{query}\b")
        found += _lines(folder, "-e", rf"^\s*([\w<>\[\],*&:?]+\s+)*\*?{query}\s*(::|\([^;]*$|=[^=])")
    if "\n" not in query:
        found += _lines(folder, "-F", *["-w"] * query.isidentifier(), "-e", query)
    weights, lines = Counter(), {}
    for word in list(dict.fromkeys(re.findall(r"\w{3,}", query.lower())))[:12] if len(found) < 10 else ():
        holding = _lines(folder, "-iFm1", "-e", word)
        for place in holding:
            weights[place[0]] += (1 + (word in place[0].lower())) / math.sqrt(len(holding))
            lines.setdefault(place[0], place)
    return list(dict.fromkeys(found + [lines[path] for path, _ in weights.most_common(10)]))[:10]


def _lines(folder: Path, *flags: str) -> list[tuple[str, int, int]]:
    """Matching lines, with tests and prose last."""
    command = ["rg", "--null", "-n", "--max-columns=1", *flags, "."]
    output = subprocess.run(command, cwd=folder, capture_output=True).stdout.decode(errors="replace")
    places = [(path, int(line), int(line)) for path, line in re.findall(r"(?m)^\./(.*)\0(\d+):", output)]
    return sorted(places, key=lambda place: (bool(re.search(r"(?i)test|spec|docs?/|\.md$", place[0])), place))


def _save_table(folder: str) -> None:
    import numpy as np
    from huggingface_hub import hf_hub_download
    from model2vec import StaticModel
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
    tokenizer.no_padding()
    vectors = np.random.default_rng(0).standard_normal((tokenizer.get_vocab_size(), 256), np.float32)
    StaticModel(vectors, tokenizer, normalize=True).save_pretrained(folder)


def _search(folder: str, stand_in: str, limit: str) -> None:
    from semble import SembleIndex

    index = SembleIndex.from_path(folder, model_path=stand_in)
    pages = [index.search(query, top_k=int(limit), alpha=0.0) for query in json.load(sys.stdin)]
    chunks = [[result.chunk for result in page] for page in pages]
    json.dump(
        [[(one.file_path, one.start_line, one.end_line) for one in page] for page in chunks], sys.stdout
    )


if __name__ == "__main__":
    {"table": _save_table, "search": _search}[sys.argv[1]](*sys.argv[2:])
