import gzip
import io
import json
import tarfile

import numpy as np
import pytest

from formats.errors import InputError
from trainer.recipes import label_sources
from trainer.recipes.label_corpus import prepare
from trainer.recipes.label_sources.readers import MANUALS, READERS, Entry


@pytest.fixture
def gather(tree, monkeypatch):
    """Gather from one package of icons that is already in the cache, beside one evaluation set."""

    def run(tags, licence="ISC"):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            for name, value in (("package.json", {"license": licence}), ("tags.json", tags)):
                member = tarfile.TarInfo(f"package/{name}")
                member.size = len(content := json.dumps(value).encode())
                tar.addfile(member, io.BytesIO(content))
        root = tree(
            {
                "pins.toml": '[npm]\nlucide-static = "1.0.0"',
                "cache/npm/lucide-static-1.0.0.tgz": archive.getvalue(),
                "sets/menu/corpus.jsonl": '{"_id": "a", "title": "Mouse"}',
                "sets/menu/queries.jsonl": '{"_id": "1", "text": "Pointer"}\n'
                '{"_id": "2", "text": "move the arrow"}',
                "sets/menu/qrels/dev.tsv": "query-id\tcorpus-id\n2\ta",
                "sets/menu/qrels/test.tsv": "query-id\tcorpus-id\n1\ta",
            }
        )
        monkeypatch.setattr(label_sources, "PINS", root / "pins.toml")
        return label_sources.gather(root / "sets", root / "cache")

    return run


def test_what_an_evaluation_set_judges_is_left_out(gather):
    tags = {"mouse": ["pointer", "click", "Move the arrow"], "hand": ["pointer"], "move-the-arrow": ["go"]}
    assert gather(tags) == [Entry("icon", "mouse", "", ("click",)), Entry("icon", "hand", "", ("pointer",))]


def test_a_package_that_is_not_permissive_is_refused(gather):
    with pytest.raises(InputError, match="not a permissive licence"):
        gather({"mouse": []}, "GPL-3.0")


def test_a_synset_gives_a_definition_with_synonyms_and_its_examples():
    line = b'00000001 04 n 02 couch 0 day_bed(a) 0 000 | a long seat; "sit on the couch"\n'
    assert list(READERS["wordnet-base"][1](line)) == [
        Entry("word", "couch", "a long seat", ("day_bed",)),
        Entry("sentence", "sit on the couch"),
    ]


def test_a_manual_gives_its_prose_without_markup():
    page = gzip.compress(b'.\\" a comment\n.PP\nSets the \\fBpointer\\fR speed of a device.\n\n-s 0..9\n')
    sentences = [entry.label.strip() for entry in MANUALS[1](page) if entry.topic == "manual"]
    assert sentences == ["Sets the pointer speed of a device."]


def test_a_typo_in_the_sources_gets_no_row():
    class RandomTeacher:
        def whole_words(self):
            return ["navigation"]

        def embed(self, texts):
            return np.random.default_rng(0).normal(size=(len(texts), 8))

    entries = [Entry("interface", f"navigation {number}") for number in range(10)]
    words = prepare([*entries, Entry("interface", "naviation navigations kerberos")], RandomTeacher()).words
    assert {"navigation", "navigations", "kerberos"} < set(words) and "naviation" not in words
