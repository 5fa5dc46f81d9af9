"""The n-gram model's peers, and its own training command. KenLM's programs and zpaq are found on the PATH.

Build KenLM from its source archive on PyPI, with Boost: `cmake -DKENLM_MAX_ORDER=13`,
then `make lmplz build_binary kenlm_benchmark`.
"""

import math
import os
import re
import subprocess
import sys
from bisect import bisect_left
from collections import Counter

from trainer.ngram.corpus import read_files

# The least pruning with which each corpus fits 16 MB.
KENLM_PRUNING = {"prose": "0 0 0 0 0 1 1 2 3 4 5 6 7", "code": "0 0 0 0 1 1 2 3 4 5 6 6 6"}
SENTENCE_BYTES = 65_536


def text_of(data, corpus, split):
    return b"".join(read_files([data / "text" / corpus / f"{split}.txt.zst"]))


def call(*command, stdin=None, **options):
    return subprocess.run(list(map(str, command)), input=stdin, capture_output=True, check=True, **options)


def train(folder, name, *arguments):
    """Run `riido-train ngram` with a throwaway key, and return the model's path."""
    environment = os.environ | {"XDG_CONFIG_HOME": str(folder), "XDG_CACHE_HOME": str(folder)}
    command = [sys.executable, "-m", "trainer.cli"]
    if not list(folder.glob("riido/*.key")):
        call(*command, "keygen", env=environment)
    call(*command, "ngram", *arguments, "-o", folder / f"{name}.riido", env=environment)
    return folder / f"{name}.riido"


class KenLM:
    """Order 13, one token a byte, in a pruned and quantised trie."""

    def __init__(self, folder, corpus):
        self.folder, self.pruning, self.path = folder, KENLM_PRUNING[corpus].split(), folder / f"{corpus}.klm"

    @staticmethod
    def tokens(text):
        starts = range(0, len(text), SENTENCE_BYTES)
        return "".join(text[start : start + SENTENCE_BYTES].hex(" ") + "\n" for start in starts).encode()

    def train(self, tokens):
        arpa = self.folder / "model.arpa"
        options = ["-o", 13, "-S", "2G", "-T", self.folder, "--discount_fallback", "--arpa", arpa]
        call("lmplz", *options, "--prune", *self.pruning, stdin=tokens)
        call("build_binary", "-q", 8, "-b", 8, "-a", 64, "trie", arpa, self.path)
        arpa.unlink()

    def ids(self, text):
        return call("kenlm_benchmark", "-v", "-m", self.path, stdin=self.tokens(text)).stdout

    def bits(self, ids):
        """KenLM's own fastest loop, in C++ on tokens that are already numbered."""
        result = call("kenlm_benchmark", "-q", "-t", 1, "-b", 2 * SENTENCE_BYTES, "-m", self.path, stdin=ids)
        return -float(re.search(rb"Probability sum: (\S+)", result.stdout + result.stderr)[1]) * math.log2(10)


def zpaq_size(folder, text):
    archive = folder / "text.zpaq"
    archive.unlink(missing_ok=True)
    (folder / "text").write_bytes(text)
    call("zpaq", "add", archive, folder / "text", "-m5", "-t1")
    return archive.stat().st_size


def ppmd_size(corpus, text):
    import pyppmd

    return len(pyppmd.compress(text, max_order=12 if corpus == "prose" else 64, mem_size=1 << 30))


class MostPopular:
    def __init__(self, lines, min_count=1):
        self.counts = {line: count for line, count in Counter(lines).items() if count >= min_count}
        self.lines = sorted(self.counts)

    def complete(self, prefix):
        matches = self.lines[bisect_left(self.lines, prefix) : bisect_left(self.lines, prefix + "\U0010ffff")]
        return sorted(matches, key=lambda line: -self.counts[line])[:10]


class PopularEndings:
    """Popular queries, then popular query endings that go on from ever fewer of the prefix's words."""

    def __init__(self, lines):
        self.queries = MostPopular(lines)
        words = [line.split(" ") for line in lines]
        self.endings = MostPopular(" ".join(each[start:]) for each in words for start in range(len(each)))

    def complete(self, prefix):
        found, words = self.queries.complete(prefix), prefix.split(" ")
        for start in range(len(words)):
            if len(found) < 10:
                tail = " ".join(words[start:])
                found += [prefix + ending[len(tail) :] for ending in self.endings.complete(tail)]
                found = list(dict.fromkeys(found))
        return found[:10]
