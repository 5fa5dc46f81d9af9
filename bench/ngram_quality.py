"""The n-gram model beside its peers: `python -m bench.ngram_quality DATA --split dev`."""

import random
import re
import time
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import runtime
from bench import ngram_peers as peers
from bench.common import print_table, quality_arguments, versioned
from runtime.ngram.outliers import odd_words

PLANTED_TYPOS = 100
NEURAL_BYTES = 300_000


def trained(folder, name, *arguments):
    return runtime.load(peers.train(folder, name, *arguments), unverified=True)


def planted_typos(text):
    """The text with two letters swapped in some words, and those words."""
    rng, text, typos = random.Random(0), bytearray(text), set()
    for word in rng.sample(list(re.finditer(rb"\b[a-z]{6,}\b", text)), PLANTED_TYPOS):
        at = rng.choice([at for at in range(word.start() + 1, word.end() - 1) if text[at] != text[at + 1]])
        text[at], text[at + 1] = text[at + 1], text[at]
        typos.add(text[word.start() : word.end()].decode())
    return bytes(text), typos


def text_figures(data, split, folder, corpus):
    model = trained(folder, corpus, data / "text" / corpus / "train.txt.zst")
    text = peers.text_of(data, corpus, split)
    stream = model.compress(text)
    assert model.decompress(stream) == text
    figures = {
        "file, MB": model.size / 1e6,
        "bits per byte, table only": model.bits_per_byte(text),
        "bits per byte, adapting": model.bits_per_byte(text, adapt=True),
        "bits per byte, compressed and decoded": 8 * len(stream) / len(text),
    }
    spoilt, typos = planted_typos(text)
    passes = {
        "table": model.scores(spoilt),
        "adapting": model.scores(spoilt, True),
        "rescore": model.rescore(spoilt),
    }
    for name, oddness in passes.items():
        found = {odd.word for odd in odd_words(spoilt, oddness, 10 * PLANTED_TYPOS)}
        figures[f"planted typos among the 1,000 oddest words, {name}"] = len(found & typos) / len(typos)
    return figures


def peer_figures(data, split, folder, corpus):
    """A compressor's figure is the growth of compressed train when the text is appended."""
    train, text = peers.text_of(data, corpus, "train"), peers.text_of(data, corpus, split)
    kenlm = peers.KenLM(folder, corpus)
    kenlm.train(kenlm.tokens(train))
    return {
        "KenLM": kenlm.bits(kenlm.ids(text)) / len(text),
        versioned("pyppmd"): 8
        * (peers.ppmd_size(corpus, train + text) - peers.ppmd_size(corpus, train))
        / len(text),
        "zpaq -m5": 8 * (peers.zpaq_size(folder, train + text) - peers.zpaq_size(folder, train)) / len(text),
    }


def print_corpora(measure, *arguments):
    prose, code = (measure(*arguments, corpus) for corpus in ("prose", "code"))
    print_table(["", "prose", "code"], [(name, prose[name], code[name]) for name in prose])


def print_neural(data, split, folder):
    text, rows = peers.text_of(data, "prose", split)[:NEURAL_BYTES], []
    for name, flags in {"uniform": [], "neural": ["--neural"]}.items():
        model = trained(folder, name, data / "text/prose/train.txt.zst", *flags)
        adapting = model.bits_per_byte(text, adapt=True)
        start = time.perf_counter()
        table = model.bits_per_byte(text)
        microseconds = 1e6 * (time.perf_counter() - start) / len(text)
        rows.append((name, f"{table:.4f}", f"{adapting:.4f}", microseconds, model.size / 1e6))
    print_table(["Base", "Table only", "Adapting", "µs a byte", "File, MB"], rows)


def reciprocal_rank(found, wanted):
    return 1 / (found.index(wanted) + 1) if wanted in found else 0.0


def typed_part(line, thirds=2):
    return line[: max(1, len(line) * thirds // 3)]


def completion_row(name, complete, lines, seen):
    ranks = {line: reciprocal_rank(complete(typed_part(line)), line) for line in set(lines)}
    return name, fmean(map(ranks.get, lines)), fmean(ranks[line] for line in lines if line not in seen)


def prior_row(name, prior, lines):
    """The menu is every distinct line, and each is looked for by a third, then two thirds, of its letters."""
    menu = runtime.LabelIndex(sorted(set(lines)), model=None, prior=prior)
    search = cache(lambda typed: [hit.id for hit in menu.search(typed)])
    return name, *(
        fmean(reciprocal_rank(search(typed_part(line, thirds)), line) for line in lines) for thirds in (1, 2)
    )


def completers(data, folder):
    """Our models, and every system's function from a prefix to ten completions."""
    log = data / "text/queries/train.txt"
    train = log.read_text("utf-8").splitlines()
    models = {
        "--min-count 1": trained(folder, "public", "--log", log, "--min-count", 1),
        "default floor": trained(folder, "private", "--log", log, "--no-users"),
    }
    systems = {
        **{
            f"riido, {name}": lambda prefix, model=model: [found.text for found in model.complete(prefix)]
            for name, model in models.items()
        },
        "popular queries and endings": peers.PopularEndings(train).complete,
        "most popular": peers.MostPopular(train).complete,
        "most popular, seen 5 times": peers.MostPopular(train, 5).complete,
    }
    return models, systems


def print_queries(data, split, folder):
    log = data / "text/queries/train.txt"
    train, lines = (path.read_text("utf-8").splitlines() for path in (log, log.with_stem(split)))
    models, systems = completers(data, folder)
    rows = [completion_row(name, complete, lines, set(train)) for name, complete in systems.items()]
    print_table(["Completion", "MRR", "MRR, unseen"], rows)
    rows = [prior_row(name, prior, lines) for name, prior in {"none": None, **models}.items()]
    print_table(["LabelIndex prior", "MRR, a third typed", "MRR, two thirds typed"], rows)


def main():
    parser = quality_arguments(__doc__)
    parser.add_argument(
        "--parts", nargs="+", choices=["text", "queries", "peers", "neural"], default=["text", "queries"]
    )
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        setting = arguments.data, arguments.split, Path(scratch)
        if "text" in arguments.parts:
            print_corpora(text_figures, *setting)
        if "peers" in arguments.parts:
            print_corpora(peer_figures, *setting)
        if "neural" in arguments.parts:
            print_neural(*setting)
        if "queries" in arguments.parts:
            print_queries(*setting)


if __name__ == "__main__":
    main()
