"""The engines that label search is compared with, each in one configuration for all the sets."""

import re
import unicodedata

import bm25s
import tantivy
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler
from symspellpy import SymSpell, Verbosity

LIMIT = 10
WORD = re.compile(r"[^\W_]+")


def words(text):
    if not text.isascii():
        text = "".join(
            part for part in unicodedata.normalize("NFKD", text) if not unicodedata.combining(part)
        )
    return WORD.findall(text.lower())


class SymSpellBm25:
    """Every closest correction of each word, then BM25 through Numba with the label counted twice."""

    def __init__(self, items):
        texts = [2 * words(item["label"]) + words(item["context"]) for item in items]
        self.speller = SymSpell()
        for text in texts:
            for word in text:
                self.speller.create_dictionary_entry(word, 1)
        self.ranker = bm25s.BM25(k1=1.2, b=0.75, backend="numba")
        self.ranker.index(texts, show_progress=False)
        self.ids = [item["id"] for item in items]

    def search(self, query):
        corrected = [
            found.term
            for word in words(query)
            for found in self.speller.lookup(word, Verbosity.CLOSEST, (len(word) >= 3) + (len(word) >= 5))
        ]
        if not corrected:
            return []
        rows, scores = self.ranker.retrieve([corrected], k=min(LIMIT, len(self.ids)), show_progress=False)
        return [self.ids[row] for row in rows[0][scores[0] > 0].tolist()]


class Tantivy:
    """In memory, on one thread: a fuzzy query for each word, distance and field; the last word as a prefix.

    With `lean`, only one fuzzy query for each word, on the label: its quickest way to forgive typos.
    """

    def __init__(self, items, lean=False):
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("label", index_option="freq")
        builder.add_text_field("context", index_option="freq")
        builder.add_text_field("whole", tokenizer_name="raw", index_option="basic")
        self.schema, self.lean = builder.build(), lean
        index = tantivy.Index(self.schema)
        writer = index.writer(heap_size=200_000_000, num_threads=1)
        for item in items:
            if lean:
                writer.add_document(tantivy.Document(label=item["label"], context=item["context"]))
            else:
                label = words(item["label"])
                writer.add_document(
                    tantivy.Document(label=" ".join(label), context=item["context"], whole="".join(label))
                )
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self.searcher = index.searcher()
        self.ids = [item["id"] for item in items]

    def search(self, query):
        typed = words(query)
        clauses = []
        for place, word in enumerate(typed, 1):
            clauses += self._fuzzy("label", word, place == len(typed), 2)
            if not self.lean:
                clauses += self._fuzzy("context", word, place == len(typed), 1)
                clauses.append(
                    tantivy.Query.boost_query(tantivy.Query.term_query(self.schema, "label", word), 0.2)
                )
        if typed and not self.lean:
            clauses += self._fuzzy("whole", "".join(typed), True, 2)
        any_clause = tantivy.Query.boolean_query([(tantivy.Occur.Should, clause) for clause in clauses])
        return [
            self.ids[address.doc] for _, address in self.searcher.search(any_clause, LIMIT, count=False).hits
        ]

    def _fuzzy(self, field, word, prefix, boost):
        most = (len(word) >= 3) + (len(word) >= 6)
        return [
            tantivy.Query.boost_query(
                tantivy.Query.fuzzy_term_query(self.schema, field, word, distance=edits, prefix=prefix), boost
            )
            for edits in range(most if self.lean else 0, most + 1)
        ]


class RapidFuzz:
    """A scan of the folded labels. Jaro-Winkler is its best scorer on prefixes, and among its quickest."""

    def __init__(self, items, scorer=JaroWinkler.normalized_similarity):
        self.choices = [" ".join(words(item["label"])) for item in items]
        self.ids, self.scorer = [item["id"] for item in items], scorer

    def search(self, query):
        found = process.extract(" ".join(words(query)), self.choices, scorer=self.scorer, limit=LIMIT)
        return [self.ids[row] for _, _, row in found]
