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
from trainer.recipes.label_sources.dictionary import Dictionary
from trainer.recipes.label_sources.readers import MANUALS, READERS, SourceText
from trainer.recipes.label_vocabulary import choose_words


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
        return label_sources.LabelSources(root / "translations", root / "cache").entries(root / "sets")

    return run


def test_what_an_evaluation_set_judges_is_left_out(gather):
    tags = {"mouse": ["pointer", "click", "Move the arrow"], "hand": ["pointer"], "move-the-arrow": ["go"]}
    assert gather(tags) == [
        SourceText("icon", "mouse", "", ("click",)),
        SourceText("icon", "hand", "", ("pointer",)),
    ]


def test_a_package_that_is_not_permissive_is_refused(gather):
    with pytest.raises(InputError, match="not a permissive licence"):
        gather({"mouse": []}, "GPL-3.0")


def test_a_synset_gives_a_definition_with_synonyms_and_its_examples():
    line = b'00000001 04 n 02 couch 0 day_bed(a) 0 000 | a long seat; "sit on the couch"\n'
    assert list(READERS["wordnet-base"][1](line)) == [
        SourceText("word", "couch", "a long seat", ("day bed",)),
        SourceText("sentence", "sit on the couch"),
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
        SourceText("api", "isVisible", "Whether the card is shown to guests"),
        SourceText("api", "lifetime", "The number of days until it expires"),
    ]


def test_a_manual_gives_its_prose_without_markup():
    page = gzip.compress(b'.\\" a comment\n.PP\nSets the \\fBpointer\\fR speed of a device.\n\n-s 0..9\n')
    sentences = [entry.label.strip() for entry in MANUALS[1](page) if entry.topic == "manual"]
    assert sentences == ["Sets the pointer speed of a device."]


def test_a_typo_in_the_sources_gets_no_row():
    entries = [SourceText("interface", f"navigation {number}") for number in range(10)]
    entries.append(SourceText("interface", "naviation navigations kerberos"))
    words = choose_words(entries, Dictionary(), ["navigation"]).words
    assert {"navigation", "navigations", "kerberos"} < set(words) and "naviation" not in words


NOUNS = (
    b"1 13 n 02 eggplant 0 aubergine 0 000 | a purple vegetable\n"
    b"2 06 n 01 bakery 0 000 | a shop for bread\n"
    b"3 06 n 01 glass 0 000 | a cup\n"
    b"4 06 n 01 glasses 0 000 | lenses in a frame\n"
    b"5 05 n 01 goose 0 000 | a bird\n"
)


@pytest.fixture
def dictionary():
    index = "".join(
        f"{word} n 1 0 1 0 {number}\n"
        for number, synset in enumerate(wordnet.synsets(NOUNS), 1)
        for word in synset.words
    )
    files = {
        "data.noun": NOUNS,
        "index.noun": index.encode(),
        "data.verb": b"1 30 v 01 bake 0 000 | cook in an oven\n",
        "index.verb": b"bake v 1 0 1 0 1\n",
        "noun.exc": b"geese goose\n",
    }
    scowl = [("scowl/english-words.35", b"bakeries\nbaked\ngeese\nglasses\nstrudel\nbakery's\n")]
    return Dictionary.read(scowl, [(f"wordnet/{name}", content) for name, content in files.items()])


def test_a_form_repeats_its_base_unless_it_has_a_meaning_of_its_own(dictionary):
    entries = [*READERS["wordnet-base"][1](NOUNS), SourceText("program", "redis redi bake")]
    words, bases = choose_words(entries, dictionary, [])
    assert bases == {"bakeries": "bakery", "baked": "bake", "geese": "goose"}
    assert {"glasses", "redis", "strudel", "aubergine"} < set(words)


def test_a_form_that_software_uses_often_keeps_its_own_row(dictionary):
    entries = [SourceText("interface", f"bakeries {number}") for number in range(50)]
    assert "bakeries" in choose_words(entries, dictionary, []).words


def test_a_word_that_the_teacher_cannot_read_takes_the_meaning_of_its_definition(dictionary):
    class RandomTeacher:
        def whole_words(self):
            return ["glass"]

        def embed(self, texts):
            return np.random.default_rng(0).normal(size=(len(texts), 256))

    entries = [*READERS["wordnet-base"][1](NOUNS), SourceText("interface", "open window")]
    corpus = prepare(entries, dictionary, RandomTeacher())
    vectors = dict(zip(corpus.words, corpus.targets, strict=False))
    assert vectors["aubergine"] @ vectors["eggplant"] > 0.6 > 0.2 > vectors["aubergine"] @ vectors["bakery"]
