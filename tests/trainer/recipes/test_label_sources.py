import gzip
import io
import json
import tarfile

import numpy as np
import pytest
import zstandard

from formats.errors import InputError
from trainer.recipes import label_relations, label_sources
from trainer.recipes.label_corpus import prepare
from trainer.recipes.label_sources import wordnet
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
                "translations/de.jsonl.zst": zstandard.compress(b""),
                "sets/menu/corpus.jsonl": '{"_id": "a", "title": "Mouse"}',
                "sets/menu/queries.jsonl": '{"_id": "1", "text": "Pointer"}\n'
                '{"_id": "2", "text": "move the arrow"}',
                "sets/menu/qrels/dev.tsv": "query-id\tcorpus-id\n2\ta",
                "sets/menu/qrels/test.tsv": "query-id\tcorpus-id\n1\ta",
            }
        )
        monkeypatch.setattr(label_sources, "PINS", root / "pins.toml")
        return label_sources.Sources(root / "translations", root / "cache").entries(root / "sets")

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
        Entry("word", "couch", "a long seat", ("day bed",)),
        Entry("sentence", "sit on the couch"),
    ]


def test_wordnet_relates_words_less_through_their_rarer_senses():
    data = b"1 30 v 02 start 0 turn_on 0 001 ! 2 v 0101 | go\n2 30 v 01 stop 0 001 ! 1 v 0101 | end\n"
    index = b"  notice\nstart v 1 1 ! 1 0 1\nturn_on v 4 0 4 0 7 8 9 1\nstop v 1 1 ! 1 0 2\n"
    relations = wordnet.relations([("wordnet/data.verb", data), ("wordnet/index.verb", index)])
    assert relations["antonym"] == {("start", "stop"): 1, ("stop", "start"): 1}
    assert (
        relations["synonym"]["start", "turn on"] == relations["antonym's synonym"]["stop", "turn on"] == 0.5
    )
    assert label_relations.phrasal_verbs(relations) == ["turn off", "turn on"]


def test_words_that_share_a_translation_are_paraphrases_and_opposites_are_not():
    verbs = {"enable": "an", "turn on": "an", "disable": "aus"}
    strings = {
        (f"{verb} thing{number}", f"ding{number % 1000:03} {foreign}")
        for number in range(1000)
        for verb, foreign in verbs.items()
    }
    found = label_relations.paraphrases({"de": strings}, {"synonym": {("turn on", "start"): 1}})
    assert found["enable", "turn on"] > 0.9 and ("enable", "disable") not in found


def test_an_api_gives_each_member_its_first_sentence():
    source = b"""interface Card {
        /**
         * Whether the `card` is shown to guests. It is by default.
         */
        readonly isVisible?: boolean;
        // The number of days until it expires.
        lifetime: number;
        /** See https://example.com/x?y=1 for more. */
        other: string;
    }"""
    assert list(READERS["stripe"][1](source)) == [
        Entry("api", "isVisible", "Whether the card is shown to guests"),
        Entry("api", "lifetime", "The number of days until it expires"),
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
