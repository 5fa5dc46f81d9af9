"""Learn when a costly reranker is worth its price, and pay it only then.

    riido-train keygen
    riido-train mine ~/src/shop -o shop && riido-train mine ~/src/billing -o billing
    python gate_a_costly_helper.py shop billing

The gate is trained on every folder but the last, and tried on the last.
"""

import sys
import tempfile
from pathlib import Path

import runtime
from trainer.data.reading import read_unsplit
from trainer.gate.api import train_gate

paid_calls = 0


def rerank(query: str, texts: list[str]) -> list[float]:
    """A score for each text. The bundled ranker stands in for a cross-encoder or a language model.

    With sentence-transformers, this would be `cross_encoder.predict([(query, text) for text in texts])`.
    """
    global paid_calls
    paid_calls += 1
    index = runtime.HintIndex({str(number): text for number, text in enumerate(texts)}, CODE)
    places = {int(number): place for place, number in enumerate(index.rank(query))}
    return [-places[number] for number in range(len(texts))]


if len(sys.argv) < 3:
    sys.exit(__doc__)
*training, unseen = sys.argv[1:]
CODE = runtime.load("code")

with tempfile.TemporaryDirectory() as folder:
    outcome = train_gate(training, Path(folder, "gate.riido"), helper=rerank)
    if not outcome.passed:
        sys.exit("On this data the gate is no better than the gap rule.")
    gate = runtime.load(outcome.path)
print(f"Training paid for {paid_calls} calls, one a query.")

data = read_unsplit(Path(unseen), "dev")
documents = {key: document.whole for key, document in data.documents.items()}
for title, index in {
    "BM25 alone": runtime.HintIndex(documents, model=None),
    "With the gate": runtime.HintIndex(documents, model=None, gate=gate, helper=rerank),
}.items():
    paid_calls = 0
    found = sum(not set(query.relevant).isdisjoint(index.rank(query.text)[:10]) for query in data.dev)
    print(f"{title}: {paid_calls} paid calls for {len(data.dev)} queries, {found} answers in the top ten")
