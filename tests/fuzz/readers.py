"""Fuzz targets for what users write: tables, logs, translations, keys, source files and ignore rules.

Where a file's name chooses its parser, the first line of the input is that name's ending.
"""

import io
import os
import re
import tempfile
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from formats import minisign
from formats.errors import RiidoError
from runtime.labels.reading import read_items
from runtime.repo import ignoring, passages, secrets, syntax
from runtime.repo.languages import LANGUAGES, language_of
from runtime.search.names import declared_name
from runtime.tables import AS_SAVED
from tests import frozen
from trainer.data.reading import read_pairs
from trainer.lexicon.reading import read_translations
from trainer.ngram.log_reading import read_log, refuse_log_as_text

SCRATCH = tempfile.TemporaryDirectory()
SHEET = "xl/worksheets/sheet1.xml"

TABLES = [
    b'.csv\nMenu, 2027\n\nlabel,query,aliases,weight\nProfile,me,"Account|You",3\n"Two\nlines",x,,1.5\n',
    b".csv\nsep=;\r\nLabel;Query;Context\r\nCaf\xc3\xa9;coffee;\r\n",
    b".tsv\n" + "query\tlabel\trelevant\n검색\t메뉴\t1\n".encode("utf-16"),
    b'.json\n[{"label": "Profile", "query": "me", "aliases": ["You"], "fields": {"roles": ["a"]}}, "Plain"]',
    b'.jsonl\n{"id": 7, "label": "Profile", "query": "me", "weight": 2}\n{"label": "B", "query": "b"}\n',
    b".txt\nProfile\nMembers\n",
]
LOGS = [
    b".csv\ntimestamp,query,email,session_id\n1,open file,a@b.c,s1\n2,open file,d@e.f,s2\n",
    b".tsv\nsearch term\tcount\tusers\nopen file\t1,200\t9\n",
    b'.log\n{"query": "open", "properties": {"distinct_id": 7}}\n{"query": "open", "user": null}\n',
    b".txt\nopen file\nopen file\n",
]
TRANSLATIONS = [
    b'.po\nmsgid ""\nmsgstr "Language: de\\n"\n\n#, c-format\nmsgid "Open %s"\nmsgstr "%s \xc3\xb6ffnen"\n',
    b'.po\nmsgctxt "a"\nmsgid "file"\nmsgid_plural "files"\nmsgstr[0] "Datei"\nmsgstr[1] "Dateien"\n',
    b".csv\nen,de\nClose,Schlie\xc3\x9fen\n",
]
SOURCES = [
    b'.py\n# Reads.\n@cache\nclass A(B):\n    async def read(self):\n        """Why."""\n        return 1\n',
    b".go\npackage a\n\n// Close stops.\nfunc (s *S[T]) Close() error { return nil }\ntype S struct{}\n",
    b".ts\nexport default function(a) {}\nexport const b = async (c: C) => {}\nclass D { e() {} }\n",
    b".cpp\nnamespace a { template <class T> struct B { B(); int c() const { return 1; } }; }\n",
    b".rs\n/// Why.\n#[inline]\nimpl<T> A for B<T> { pub fn c(&self) {} }\nmod d { fn e() {} }\n",
    b".rb\nmodule A\n  # Why.\n  def self.b(c)\n    c\n  end\nend\n",
    b'.env.bak\n"-----BEGIN PRIVATE KEY-----\\n" + "' + b"Ab1+" * 12 + b'"\n',
    *(
        f"{language.suffixes.split()[0]}\nclass A {{ int b() {{ c(); }} }}\n".encode()
        for language in LANGUAGES
    ),
]
IGNORE_RULES = [b"# note\n*.log\n!keep.log\n/build/\ndocs/**\n**/a/[b-d]?\n\\#e\\ \n"]


def _ending_and_content(data):
    ending, _, content = data.partition(b"\n")
    return re.sub(rb"[^\w.]", b"", ending[:9]).decode(), content


def _read_with_each(data, *readers):
    """Raises the last reader's refusal alone."""
    ending, content = _ending_and_content(data)
    path = Path(SCRATCH.name, "file" + ending)
    path.write_bytes(content)
    try:
        for read in readers[:-1]:
            with suppress(RiidoError):
                read(path)
        readers[-1](path)
    finally:
        path.unlink()


def table(data):
    _read_with_each(data, read_pairs, read_items)


def log(data):
    _read_with_each(
        data, refuse_log_as_text, lambda path: read_log([path], 2), lambda path: read_log([path], 1)
    )


def translations(data):
    _read_with_each(data, lambda path: read_translations([path], AS_SAVED))


@cache
def workbook_parts():
    import openpyxl

    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["Menu"], ["label", "query", "weight"], ["Profile", "me", 7], [True, None, 1.5]]:
        book.active.append(row)
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def workbook(sheet):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in (workbook_parts() | {SHEET: sheet}).items():
            archive.writestr(name, part)
    _read_with_each(b".xlsx\n" + file.getvalue(), read_items)


def key(text):
    for parse in (minisign.SecretKey.parse, minisign.PublicKey.parse):
        with suppress(RiidoError):
            return parse(text)
    signer = minisign.PublicKey.parse((frozen.FOLDER / "signer.pub").read_bytes())
    return minisign.verify((frozen.FOLDER / "gate.riido").read_bytes(), text, [signer])


def key_seeds():
    files = [frozen.FOLDER / "signer.pub", frozen.FOLDER / "gate.riido.minisig"]
    return [
        minisign.SecretKey(bytes(8), bytes(32)).to_bytes(),
        *map(Path.read_bytes, files),
    ]


def source(data):
    ending, content = _ending_and_content(data)
    path = "file" + ending
    secrets.name_test(os.fsdecode(data[:100]))(os.fsdecode(data[:100]))
    secrets.holds_private_key(content)
    declared_name(content.decode(errors="replace"))
    cut = passages.split(path, content)
    assert all(0 <= passage.start < passage.end <= len(content) for passage in cut.passages)
    # The helper process hides our own exceptions with the grammars' crashes, and escapes the fuzzer's view.
    if (cut.declarations or cut.failure) and getattr(language_of(path, content), "grammar", None):
        syntax.declarations_in(path, content)


def ignore_rules(text):
    file = Path(SCRATCH.name, ".ignore")
    file.write_bytes(text)
    rules = ignoring.RuleFile(SCRATCH.name, str(file))
    for path in ("keep.log", "build", "docs/a/bc", "a" * 200):
        rules.verdict(os.path.join(SCRATCH.name, path), "." not in path)
