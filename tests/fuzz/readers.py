"""Fuzz targets for what users write: tables, workbooks, logs, translations and keys.

Where a file's name chooses its parser, the first line of the input is that name's ending.
"""

import io
import json
import math
import re
import struct
import tempfile
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from formats import minisign
from formats.errors import RiidoError
from runtime.labels.reading import read_items
from runtime.tables import AS_SAVED
from runtime.tables.number_formats import BUILT_IN, NumberFormat
from tests import frozen
from trainer.data.reading import read_pairs
from trainer.lexicon.locales import split_locale
from trainer.lexicon.messages import without_mnemonics, wordings
from trainer.lexicon.reading import read_translations
from trainer.ngram.log_reading import read_log, refuse_log_as_text

SCRATCH = tempfile.TemporaryDirectory()

TABLES = [
    b'.csv\nMenu, 2027\n\nlabel,query,aliases,weight\nProfile,me,"Account|You",3\n"Two\nlines",x,,1.5\n',
    b".csv\nsep=;\r\nLabel;Query;Context\r\nCaf\xc3\xa9;coffee;\r\n",
    b".tsv\n" + "query\tlabel\trelevant\n검색\t메뉴\t1\n".encode("utf-16"),
    b'.json\n[{"label": "Profile", "query": "me", "aliases": ["You"], "fields": {"roles": ["a"]}}, "Plain"]',
    b'.jsonl\n{"id": 7, "label": "Profile", "query": "me", "weight": 2}\n{"label": "B", "query": "b"}\n',
    b".txt\nProfile\nMembers\n",
    b'.csv\nquery,label,clicks\nme,Profile,"1,200"\nzz,(nothing),3\nyy,NULL,2.0\n',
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
    b'.po\nmsgid ""\nmsgstr "Content-Type: a; charset=latin-1\\n"\n\nmsgid "_Go"\nmsgstr "L_\xf6s"\n',
    b".csv\nen,de\nClose,Schlie\xc3\x9fen\n",
    b'.arb\n{"@@locale": "de_DE", "a": "{n, plural, =1{Datei} other{# Dateien}}", "@a": {"b": "c"}}',
    b'.json\n{"a": "Datei", "b": {"c": ["{g, select, f{ihr} other{sein}} Name"]}}',
]
ENGLISH = {"a": "{n, plural, one{file} other{# files}}", "b": {"c": ["their name"]}}
MESSAGES = [
    b"{n, plural, offset:1 =0{keine} one{# Datei} other{# Dateien}}\n{n, plural, one{# file} other{# files}}",
    b"l'{item} {g, select, f{{n, selectordinal, one{1re} other{#e}}} other{'{'x'}'}}\n{item, number, ::K}",
    b"Ein_stellungen <b>{0}</b>\nPr~eferences",
]
NUMBER_FORMATS = [
    *sorted(set(BUILT_IN.values())),
    '[>=1000]#,##0.0,"k";[Red][<0]-0.0?;General;@',
    "[$€-407] * #,##0.00_);000\\-0000;# ?/16",
    "[$-409]dddd, mmmm d, yyyy hh:mm:ss.000 AM/PM",
]


def ending_and_content(data):
    ending, _, content = data.partition(b"\n")
    return re.sub(rb"[^\w.]", b"", ending[:9]).decode(), content


def _read_with_each(data, *readers):
    """Raises the last reader's refusal alone."""
    ending, content = ending_and_content(data)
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
    english = Path(SCRATCH.name, "en.json")
    english.write_text(json.dumps(ENGLISH))
    is_locale = data.startswith((b".json", b".arb"))
    _read_with_each(data, lambda path: read_translations([path] + [english] * is_locale, AS_SAVED))


def message(data):
    """A translation, and its English on the next line."""
    text, _, english = data.decode(errors="replace").partition("\n")
    split_locale(text)
    assert wordings(*without_mnemonics(text, english))


@cache
def workbook_parts():
    import openpyxl

    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [
        ["Menu"],
        ["label", "query", "weight"],
        ["Profile", "me", 7],
        [True, None, 1.5],
        [45000, "a"],
    ]:
        book.active.append(row)
    book.active["A5"].number_format, book.active["D5"] = "mmm yyyy", "=1+1"
    book.active.merge_cells("B3:B4")
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not re.search("docProps|theme|Content_Types", name)]
        return {name: archive.read(name) for name in names}


def workbook_seeds():
    return [bytes([number]) + part for number, part in enumerate(workbook_parts().values())]


def workbook(data):
    """The first byte chooses the part that the others replace."""
    parts, file = workbook_parts(), io.BytesIO()
    replaced = list(parts)[sum(data[:1]) % len(parts)]
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in (parts | {replaced: data[1:]}).items():
            archive.writestr(name, part)
    _read_with_each(b".xlsx\n" + file.getvalue(), read_pairs, read_items)


def number_format(data):
    """Eight bytes of a number, and then a format's code."""
    [number] = struct.unpack("<d", data[:8].ljust(8))
    shown = NumberFormat(data[8:].decode(errors="replace"), is_1904=len(data) % 2)
    for value in filter(math.isfinite, (number, 0.0, -1.5, 45000.999999, 2_899_999.0, 1e308, 5e-324)):
        assert shown.show(value).value == value


def number_format_seeds():
    return [struct.pack("<d", 1234.5) + code.encode() for code in NUMBER_FORMATS]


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
