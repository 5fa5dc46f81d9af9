"""Writes into a folder what native Python answers, and a signed model, for the package's tests."""

import argparse
import json
import random
import re
from pathlib import Path
from typing import Any

import runtime
from formats.minisign import SecretKey
from runtime import models

Call = tuple[str, list[Any], dict[str, Any]]

OPTIONS: list[dict[str, Any]] = [
    {},
    {"model": "labels-32k"},
    {"model": None},
    {"lexicon": None, "synonyms": [["statements", "invoices"]]},
]
MORE_ITEMS = [
    *("设置中心", "打印預覽", "ファイルを開く", "Настройки", "Größe ändern", "Nœud suivant", "𝒜𝒷 😀 notes"),
    {"id": "uk", "label": "London", "weight": 900, "fields": {"country": "GB", "roles": ["admin", "staff"]}},
    {"id": "on", "label": "London", "weight": 40, "fields": {"country": "CA", "open": True}},
]
QUERIES = [
    *("night theme", "invite a teammate", "turn off alerts", "2fa", "tfa", "zxx", "", " ", "😀", "notes"),
    *(
        "알림",
        "ㅇㄹ",
        "알ㄹ",
        "dkffla",
        "비밀번호 변경",
        "shezhi",
        "预览",
        "パスワード",
        "пароль",
        "yfcnhjqrb",
    ),
    *("nastroyki", "allim", "fairu", "2 factor", "invoce"),
    *("changer le mot de passe", "Rechnungen herunterladen", "cerrar sesión", "noeu", "\ud83d", "a\0b"),
]
OTHER_CALLS: list[Call] = [
    ("search", ["lon"], {"where": {"country": ["CA"], "open": True}}),
    ("search", ["lon"], {"boost": {"on": 50}}),
    ("search", ["pr"], {"allow": ["Profile", "Print preview"], "limit": 1}),
    ("search", ["profle"], {"typos": 0, "cutoff": 0}),
    ("search", ["pr"], {"limit": 2, "offset": 2}),
    ("search", ["pr"], {"choices": {"pri": "Privacy policy"}}),
    ("search", ["statements"], {}),
    ("top", [], {"limit": 5, "boost": {"Billing": 500}}),
    ("add", [["Trash", "계정 삭제", {"id": "Profile", "label": "My page"}]], {}),
    ("remove", [["Billing", "uk"]], {}),
    *(("search", [query], {}) for query in ("rubbish bin", "delete account", "my p", "billing", "lon")),
    ("remove", ["no such id"], {}),
    ("add", [[{"title": "Oops"}]], {}),
    ("search", [7], {}),
    ("search", ["pr"], {"limit": -1}),
    ("search", ["pr"], {"allow": "Profile"}),
]


def as_typed(label: str, generator: random.Random) -> list[str]:
    cut = generator.randrange(1, len(label))
    initials = "".join(word[0] for word in label.split())
    return [label[:cut], label[: cut - 1] + label[cut:], initials, " ".join(label.split()[::-1])]


def outcome(index: runtime.LabelIndex, call: Call) -> Any:
    method, arguments, options = call
    try:
        hits = getattr(index, method)(*arguments, **options)
    except runtime.RiidoError as error:
        return {"name": type(error).__name__, "message": str(error)}
    # The marked texts, not their places, since the two languages count differently.
    return hits and [hit._asdict() | {"spans": [hit.label[a:b] for a, b in hit.spans]} for hit in hits]


def found_by_meaning_alone(commands: list[Any], queries: list[str]) -> dict[str, str]:
    full, letters = runtime.LabelIndex(commands), runtime.LabelIndex(commands, None)
    query = next(query for query in queries if full.search(query) and not letters.search(query))
    return {"query": query, "label": full.search(query)[0].label}


def large_run(generator: random.Random) -> dict[str, Any]:
    """Large buffers are made another way, and a 32-bit fault would show among large numbers."""
    words = sorted(set(re.findall(r"[a-z]{3,}", Path("docs/labels.md").read_text("utf-8"))))
    items = [" ".join(generator.sample(words, 3)) for _ in range(30_000)]
    queries = [query for label in items[:25] for query in as_typed(label, generator)]
    calls: list[Call] = [("add", [items[1000:]], {}), ("search", [" ".join(items)[:100_000]], {})]
    calls += [("search", [query], {}) for query in queries]
    index = runtime.LabelIndex(items[:1000])
    return {"items": items[:1000], "calls": calls, "outcomes": [outcome(index, call) for call in calls]}


def write(folder: Path) -> None:
    commands = json.loads((folder / "commands.json").read_bytes())
    items = commands + MORE_ITEMS
    generator = random.Random(0)
    labels = [item if isinstance(item, str) else item["label"] for item in items]
    queries = QUERIES + [query for label in labels for query in as_typed(label, generator)]
    calls: list[Call] = [*(("search", [query], {}) for query in queries), *OTHER_CALLS]
    runs = []
    for options in OPTIONS:
        index = runtime.LabelIndex(items, **options)
        runs.append({"options": options, "outcomes": [outcome(index, call) for call in calls]})

    model, key = Path(models.path_of("labels-32k")).read_bytes(), SecretKey.generate()
    (folder / "own.riido").write_bytes(model)
    (folder / "own.riido.minisig").write_bytes(key.sign(model))
    own = {
        "publicKey": key.public.to_bytes().decode(),
        "otherKey": SecretKey.generate().public.to_bytes().decode(),
        "sha256": models.digest_of("labels-32k"),
    }
    expected = {
        "items": items,
        "calls": calls,
        "runs": runs,
        "large": large_run(generator),
        "own": own,
        "meaning": found_by_meaning_alone(commands, ["teammate", "hotkeys", "colleagues", "credit card"]),
        "russian": found_by_meaning_alone(commands, ["пароль", "уведомления"]),
    }
    (folder / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write(parser.parse_args().folder)
