"""The parsers that we wrote, as fuzz targets. Each mends checksums, so that mutations reach what lies below.

A target takes bytes and may raise `RiidoError`. Anything else is a fault.
"""

import json
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import xxhash
import zstandard

import runtime
from formats import container, hbin, saved_index
from runtime.hints.hbin_kernel import hbin_scores
from runtime.loading import from_bytes
from runtime.ngram import stream
from runtime.protocol.pages import Pager
from runtime.protocol.policies import Orderer
from runtime.protocol.request import FollowUp, Request
from tests import frozen
from tests.fuzz import readers, searches, sources

PROTOCOL = frozen.FOLDER.parent / "protocol"
REQUEST = {
    "snapshot_id": "s",
    "query": "open",
    "documents": [{"id": key, "text": text} for key, text in frozen.DOCUMENTS.items()],
}
load = cache(frozen.load)


class Target(NamedTuple):
    run: Callable[[bytes], object]
    seeds: Callable[[], list[bytes]]
    refuses_some: bool = True


def model(payload):
    loaded = from_bytes(container.frame(payload, level=-5))
    (searches.ask_lexicon if loaded.kind == "lexicon" else frozen.ask_model)(loaded)
    if loaded.kind == "encoder":
        runtime.LabelIndex(searches.MENU, loaded, lexicon=None).search_many(["pro", "open mail", "not dark"])
    elif loaded.kind == "ranker" and loaded.repository_coefficients:
        searches.repository_with(loaded).search("open the config, or a name to send")


def model_seeds():
    files = sorted(frozen.FOLDER.rglob("*.riido"))
    return [zstandard.decompress(path.read_bytes()[container.HEADER.size :]) for path in files]


def hbin_file(file):
    hbin_scores(hbin.read_weights(file), "red fox", ["red hen"])


def mended(file):
    start = saved_index.HEADER.size
    return file[: start - 8] + xxhash.xxh3_64_intdigest(file[start:]).to_bytes(8, "little") + file[start:]


def index(file):
    path = Path(readers.SCRATCH.name, "index")
    path.write_bytes(mended(file))
    # The model is always given, so that a mutated path is never opened.
    models = {"model": load("ranker.riido") if b"stem_of" in file else None}
    if b"sha256" in file.replace(b"sha256", b"", models["model"] is not None):
        raise runtime.InputError("the index names another model")
    opened = (runtime.LabelIndex if b"\xa6labels" in file else runtime.HintIndex).open(path, **models)
    for _ in range(2):
        opened.search_many(frozen.QUERIES)
        opened.add(["open config"] if isinstance(opened, runtime.LabelIndex) else frozen.DOCUMENTS)
        opened.remove(next(iter(opened)))


def compressed(data):
    checked = data[: -stream.TRAILER.size]
    load("text.riido").decompress(checked + stream.TRAILER.pack(zlib.crc32(checked)), max_bytes=5000)


def pager_of(raw):
    return Pager(Orderer(Request(raw), None, None, identifier_hints=False, interleaved=False))


def request(raw):
    json.dumps(pager_of(raw).first_page("open", 2))


def request_seeds():
    cases = map(json.loads, (PROTOCOL / "cases.jsonl").read_bytes().splitlines())
    return [case["stdin"].encode() for case in cases if len(case["stdin"]) < 2000]


def cursor(line):
    asked, pager = FollowUp(line), pager_of(json.dumps(REQUEST).encode())
    return pager.first_page(asked.query, 1) if asked.query else pager.page_at(asked.cursor, asked.limit or 1)


def cursor_seeds():
    page = cursor(b'{"query": "open"}')["page"]
    return [b'{"query": "mail"}', json.dumps({"cursor": page["next_cursor"], "limit": 2}).encode()]


def overwritten(data, draw):
    changed = bytearray(data)
    for _ in range(draw.choice([1, 1, 2, 8])):
        place = draw.randrange(len(data))
        changed[place] = draw.choice([0, 1, 127, 128, 255, draw.randrange(256), (data[place] + 1) % 256])
    return bytes(changed)


def files(folder, pattern):
    return lambda: [path.read_bytes() for path in sorted(folder.rglob(pattern))]


TARGETS = {
    "container": Target(model, model_seeds),
    "hbin": Target(hbin_file, files(PROTOCOL, "*.hbin")),
    "index": Target(index, lambda: [*files(frozen.FOLDER, "*.index")(), *searches.saved_today()]),
    "cache": Target(
        lambda file: searches.repository_cache(mended(file)),
        lambda: [searches.cache_file()[1]],
        refuses_some=False,
    ),
    "history": Target(lambda file: searches.history_cache(mended(file)), searches.history_seeds),
    "trace": Target(searches.trace, searches.TRACES.copy, refuses_some=False),
    "label_options": Target(searches.label_options, searches.LABEL_OPTIONS.copy),
    "query": Target(searches.query, lambda: [text.encode() for text in searches.QUERIES], refuses_some=False),
    "stream": Target(compressed, files(frozen.FOLDER, "*.compressed")),
    "cursor": Target(cursor, cursor_seeds),
    "request": Target(request, request_seeds),
    "table": Target(readers.table, readers.TABLES.copy),
    "workbook": Target(readers.workbook, readers.workbook_seeds),
    "number_format": Target(readers.number_format, readers.number_format_seeds, refuses_some=False),
    "log": Target(readers.log, readers.LOGS.copy),
    "translations": Target(readers.translations, readers.TRANSLATIONS.copy),
    "key": Target(readers.key, readers.key_seeds),
    "message": Target(readers.message, readers.MESSAGES.copy, refuses_some=False),
    "source": Target(sources.source, sources.SOURCES.copy, refuses_some=False),
    "recovery": Target(sources.source, sources.DAMAGED_SOURCES.copy, refuses_some=False),
    "settings": Target(sources.source, sources.SETTINGS.copy, refuses_some=False),
    "schema": Target(sources.source, sources.SCHEMAS.copy, refuses_some=False),
    "manual": Target(sources.source, sources.MANUALS.copy, refuses_some=False),
    "roles": Target(sources.mentions, sources.MENTIONS.copy, refuses_some=False),
    "commit": Target(sources.commit_message, sources.COMMIT_MESSAGES.copy, refuses_some=False),
    "ignore": Target(sources.ignore_rules, sources.IGNORE_RULES.copy, refuses_some=False),
}
