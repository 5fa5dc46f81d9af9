"""Makes the bundled lexicon. See docs/models/lexicon.md.

python -m trainer.recipes.lexicon DATA/text/translations -o FOLDER
"""

import argparse
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import runtime
from formats import container
from formats.files import write_atomically
from formats.lexicon import body_of
from runtime.folders import cache_folder
from runtime.lexicon.model import Lexicon, words_of
from trainer.job.plan import digest_of
from trainer.lexicon import cues
from trainer.lexicon.corpus import SentencePair, sentence_pairs
from trainer.lexicon.entries import learn_language
from trainer.lexicon.reversals import EnglishVerbs, with_reversals
from trainer.lexicon.units import script_of
from trainer.recipes.files import write_pinned
from trainer.recipes.han_tables import han_tables
from trainer.recipes.lexicon_sources import LexiconSources


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("translations", type=Path, help="the folder of that name; see docs/benchmarks.md")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--cache", type=Path, default=cache_folder("sources"), help="for packages")
    arguments = parser.parse_args()

    sources = LexiconSources(arguments.cache)
    corpora = {
        name: sentence_pairs(found) for name, found in sources.translations(arguments.translations).items()
    }
    [(_, dictionary)] = sources.files("wamerican", "/american-english")
    files = lexicon_files(corpora, words_of(dictionary.decode()).split())
    files["han.txt"] = han_tables(sources, [pair.words.decode() for pair in corpora["zh"]]).encode()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write = write_pinned if name == "lexicon.riido" else write_atomically
        write(arguments.output / name, content)
        print(f"{name}: {len(content):,} bytes")


def lexicon_files(
    corpora: Mapping[str, Sequence[SentencePair]], dictionary: Sequence[bytes]
) -> dict[str, bytes]:
    """A file for each language, and a small one that holds the cues and pins the others."""
    files, scripts, digests = {}, {}, {}
    sentences = sorted({pair.english for pairs in corpora.values() for pair in pairs})
    verbs = EnglishVerbs.of(sentences, dictionary)
    for name, pairs in corpora.items():
        scripts[name] = script_of(pair.words for pair in pairs)
        table = with_reversals(learn_language(pairs, scripts[name]), pairs, verbs)
        file = files[f"lexicon-{name}.riido"] = _file(
            body_of(cues.pack_cues({}), scripts, {name: table}), pairs
        )
        digests[name] = hashlib.sha256(file).hexdigest()

    english = dict.fromkeys(dictionary, 0.0) | cues.frequencies(sentences)
    latin = [pairs for name, pairs in corpora.items() if not scripts[name]]
    foreign = cues.commonest(cues.frequencies(pair.words for pair in pairs) for pairs in latin)
    profiles = {name: cues.profile_of(pair.words for pair in pairs) for name, pairs in corpora.items()}
    body = body_of(cues.pack_cues(cues.learn_cues(foreign, english)), scripts, digests, profiles)
    files["lexicon.riido"] = _file(body, digests)
    return files


def _file(body: Mapping[str, object], data: object) -> bytes:
    provenance = {"trainer": f"riido-hints {runtime.__version__}", "data_sha256": digest_of(repr(data))}
    return container.pack(Lexicon.kind, Lexicon.feature_version, body, provenance=provenance, level=19)


if __name__ == "__main__":
    main()
