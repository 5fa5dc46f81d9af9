"""The n-gram model's share of the training job."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

import numpy as np

from formats.ngram import NeuralBase, NgramBody, QueryLog, Trie
from runtime.ngram.model import NgramModel
from runtime.ngram.table_kernel import Table, table_memory
from runtime.tables import AS_SAVED, TableOptions
from trainer.job.plan import digest_of
from trainer.job.task import Body, Candidate, Fitted, Scores, Task
from trainer.ngram import judging, pruning, query_log
from trainer.ngram.corpus import TextCorpus, read_files
from trainer.ngram.counting import SHARD_BYTES, sorted_records
from trainer.ngram.fitting import constant_factors, fit_factors
from trainer.ngram.judging import CONTROL_CONCENTRATION
from trainer.ngram.log_reading import read_log, read_texts
from trainer.ngram.plan import NgramPlan
from trainer.ngram.trie_kernel import TrieBuilder

# On less text than this, fitting can lose to the control by chance, so the control is a candidate too.
SMALL_TEXT_BYTES = 100_000
GLOSSARY = {
    "bits_per_byte": "What the model needs to encode a byte of held-out text.",
    f"concentration {CONTROL_CONCENTRATION:g}": "The same counts with textbook smoothing: one number, the "
    "concentration, sets how far a shorter context is trusted. The model fits that for each case.",
    "adapting": "The same when it also learns from the text as it reads.",
}


class NgramTask(Task):
    """Counts twice over: without some slices of the text, to fit and judge on them, and with them, to ship.

    :param scratch: where the joined text and its sorted runs are kept, if not in the temporary folder.
    :param test: the files of the test set.
    """

    kind = "ngram"
    metric = "bits_per_byte"
    higher_is_better = False
    row_name = "stretches of text"
    compression_level = pruning.COMPRESSION_LEVEL
    glossary = GLOSSARY
    plan: NgramPlan

    def __init__(
        self,
        paths: Sequence[Path],
        plan: NgramPlan,
        scratch: Path | None = None,
        test: Sequence[Path] = (),
        shard_bytes: int = SHARD_BYTES,
        options: TableOptions = AS_SAVED,
    ) -> None:
        self.plan = plan
        self.max_file_bytes = plan.budget
        self.control = None if plan.concentration else _name(CONTROL_CONCENTRATION)
        self._test = test
        self._options = options
        self._shard_bytes = shard_bytes
        self._log: QueryLog | None = None
        self._neural: NeuralBase | None = None
        if plan.log:
            counts = read_log(paths, plan.min_count, options, needs_users=plan.users)
            self._log = query_log.pack_log(counts, plan.budget // 3)
            self._corpus = TextCorpus(query_log.as_text(counts), scratch, lines=True)
            self.data_digest = digest_of(counts)
        else:
            self._corpus = TextCorpus(read_files(paths), scratch)
            self.data_digest = self._corpus.digest
        held_out_bytes = min(plan.held_out_bytes, int(self._corpus.size * plan.validation_share))
        self._held_out = self._corpus.spread_slices(held_out_bytes)
        texts = [self._corpus.text_of(positions) for positions in self._held_out]
        self._validation = texts[1::5]
        self._fitting = [text for index, text in enumerate(texts) if index % 5 != 1]

    def candidates(self, executor: Executor) -> list[Candidate]:
        if self.plan.neural:
            from trainer.ngram.neural import train_base

            train = partial(
                train_base, self._corpus, self._held_out, self.plan.neural_steps, self.plan.split_seed
            )
            self._neural = self.checkpoints.step("neural base", train)
        capacity = pruning.capacity(self.plan.budget, self._log)
        builders = TrieBuilder(capacity, with_held_out=False), TrieBuilder(capacity, with_held_out=True)
        for records in sorted_records(self._corpus, self._held_out, executor, self._shard_bytes):
            for builder in builders:
                builder.add(records)
        for builder in builders:
            builder.finish()
        self._counts = builders[1]
        room = self.plan.budget - pruning.factor_bytes(self.plan.budget)
        self._control = pruning.prune(builders[0], room, self._with_constant_factors)
        constant = Candidate(
            _name(self.plan.concentration or CONTROL_CONCENTRATION), partial(Fitted, self._control.to_map())
        )
        if self.plan.concentration:
            return [constant]
        fitted = Candidate("fitted", partial(_fit, self._control, self._fitting, self.plan.budget))
        return [fitted, constant] if self._corpus.size < SMALL_TEXT_BYTES else [fitted]

    def judge(self, model: NgramModel, split: str) -> Scores:
        return judging.judge(model, self._texts(split))

    def controls(self, split: str) -> dict[str, Scores]:
        return judging.controls((self._control if split == "dev" else self._shipped).trie, self._texts(split))

    def test_digests(self) -> dict[str, str]:
        return judging.digests(self._test, self._texts("test"))

    def remarks(self, shipped: NgramModel) -> list[str]:
        if self.plan.log and self.plan.min_count == 1:
            return [
                "With --min-count 1, the model holds single people's queries, and suggests them to others."
            ]
        if self.plan.log:
            return []
        return ["Plain text has no privacy floor: the model can give back passages. For searches, use --log."]

    def finish(self, chosen: Candidate, model: NgramModel, executor: Executor) -> Body:
        self._shipped = pruning.prune(self._counts, self.plan.budget, model.with_trie)
        return self._shipped.to_map()

    def _with_constant_factors(self, trie: Trie) -> NgramBody:
        concentration = self.plan.concentration or CONTROL_CONCENTRATION
        return NgramBody(
            trie,
            constant_factors(False, concentration),
            constant_factors(True, concentration),
            self._log,
            self._neural,
        )

    def _texts(self, split: str) -> list[bytes]:
        if split == "dev":
            return self._validation
        return read_texts(self._test, self._options, log=bool(self.plan.log))


def _name(concentration: float) -> str:
    return f"concentration {concentration:g}"


def _fit(body: NgramBody, texts: list[bytes], budget: int) -> Fitted:
    table = Table(table_memory(body.trie))
    if body.neural:
        from runtime.ngram.neural import Network

        bases = list(map(Network(body.neural).probabilities_of, texts))
    else:
        bases = [np.full(len(text), 1 / 256, np.float32) for text in texts]
    rows = pruning.factor_bytes(budget) // 20
    fixed, adaptive = (fit_factors(table, texts, bases, adapt, rows) for adapt in (False, True))
    return Fitted(NgramBody(body.trie, fixed, adaptive, body.log, body.neural).to_map())
