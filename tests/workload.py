"""Prints answers that pass through every wide kernel of the build named, and the modules that gave them."""

import json
import random
import sys
from pathlib import Path

import runtime.kernels


def answers():

    from tests import frozen

    draw, words = random.Random(0), Path("LICENSE").read_text().split()
    starts = draw.sample(range(len(words)), 900)
    texts = [" ".join(words[start : start + draw.choice([1, 3, 70])]) for start in starts]
    queries = [text[1 : draw.choice([4, 12, 60])] for text in texts[:80]]
    documents = {str(number): text for number, text in enumerate(texts)}
    indexes = [runtime.HintIndex(documents, model) for model in (None, "code")]
    indexes.append(runtime.LabelIndex(sorted({text[:40].strip() for text in texts})))
    return [
        [[(hit.id, hit.score) for hit in hits] for index in indexes for hits in index.search_many(queries)],
        runtime.Repository("formats").search("verify a key"),
        runtime.load("labels").encode(texts[:50]).tolist(),
        frozen.answers(),
    ]


if __name__ == "__main__":
    runtime.kernels.BUILDS[:] = sys.argv[1:]
    del runtime.kernels.__path__[:-1]
    runtime.kernels.select_kernels(runtime.kernels.__path__)
    print(json.dumps([answers(), [getattr(module, "__file__", "") for module in list(sys.modules.values())]]))
