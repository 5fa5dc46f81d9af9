"""Each index operation from ten items to ten times the usual, on threads, and over many searches."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import runtime
from bench import hint_peers, inputs
from bench.common import each, print_table, race, resident_megabytes, versioned
from bench.label_peers import Tantivy

USUAL = inputs.SIZES[1]
SHAPES = [
    *((size, "Latin") for size in inputs.SIZES),
    (USUAL, "Cyrillic"),
    (USUAL, "Han"),
    (USUAL // 100, "long"),
]


class Hints:
    """:ivar words: the length of a usual query and of a long one."""

    index, words, peer = runtime.HintIndex, (6, 200), staticmethod(hint_peers.tantivy_bm25)

    def __init__(self, model):
        self.model = model and runtime.load(model)

    def texts(self, size, script):
        if script == "long":
            return ["\n".join(inputs.functions(100 * size)[start::size]) for start in range(size)]
        return inputs.functions(size, script)

    def items(self, texts):
        return dict(zip(map(str, range(len(texts))), texts, strict=True))


class Labels(Hints):
    index, words = runtime.LabelIndex, (2, 20)

    def texts(self, size, script):
        if script == "long":
            return [" ".join(inputs.labels(10 * size)[start::size]) for start in range(size)]
        return inputs.labels(size, script)

    def items(self, texts):
        return [{"id": key, "label": text, "context": ""} for key, text in super().items(texts).items()]

    def peer(self, texts):
        return Tantivy(self.items(texts)).search


KINDS = {"BM25": (Hints, None), "code": (Hints, "code"), "labels": (Labels, "labels")}


@pytest.fixture(params=KINDS)
def kind(request):
    make, model = KINDS[request.param]
    made = make(model)
    made.name = request.param
    return made


def measure(kind, size, script, path):
    texts = kind.texts(size, script)
    items, one = kind.items(texts), kind.items(texts[:1])
    index = kind.index(items, kind.model)
    peer = kind.peer(texts)
    cells = [f"{len(texts):,} {script}"]
    seconds = race({"ours": lambda: kind.index(items, kind.model), "peer": lambda: kind.peer(texts)}, 1)
    cells.append(f"{seconds['ours'] * 1e3:,.1f} / {seconds['peer'] * 1e3:,.1f}")
    for words, count in zip(kind.words, (100, 10), strict=True):
        queries = inputs.questions(texts, count, words)
        seconds = race({"ours": each(index.search, queries), "peer": each(peer, queries)}, 3)
        cells.append(f"{seconds['ours'] / count * 1e6:,.0f} / {seconds['peer'] / count * 1e6:,.0f}")
    stored = race(
        {"save": lambda: index.save(path), "open": lambda: kind.index.open(path, model=kind.model)}, 1
    )
    update = race({"add": each(index.add, [one] * 20)}, 3)["add"] / 20
    return [*cells, f"{update * 1e6:,.0f}", *(f"{taken * 1e3:,.1f}" for taken in stored.values())]


def test_operations(kind, tmp_path):
    headings = [
        f"build / {versioned('tantivy')}, ms",
        "query, µs",
        "long query, µs",
        "update, µs",
        "save, ms",
        "open, ms",
    ]
    print_table([kind.name, *headings], [measure(kind, *shape, tmp_path / "index") for shape in SHAPES])


def test_two_threads(kind):
    rows = []
    for size in inputs.SIZES[1:]:
        texts = kind.texts(size, "Latin")
        index = kind.index(kind.items(texts), kind.model)
        queries = inputs.questions(texts, 1000, kind.words[0])
        with ThreadPoolExecutor(2) as pool:
            work = each(index.search, queries)
            runners = {
                "one": work,
                "two": lambda work=work: [task.result() for task in [pool.submit(work), pool.submit(work)]],
            }
            seconds = race(runners, 3, cores=2)
        rows.append((f"{size:,}", f"{2 * seconds['one'] / seconds['two']:.2f}"))
    print_table([kind.name, "searches on two threads, against one"], rows)


def test_many_searches(kind):
    texts = kind.texts(100, "Latin")
    thousand = each(kind.index(kind.items(texts), kind.model).search, inputs.questions(texts, 1000, 2))
    thousand()
    before = resident_megabytes()
    for _ in range(200):
        thousand()
    print(f"\n{kind.name}: 200,000 searches grew memory by {resident_megabytes() - before:.2f} MB")
