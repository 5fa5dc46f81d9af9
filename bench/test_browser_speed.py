"""The npm package beside its peers in Chromium: `pytest bench/test_browser_speed.py --data FOLDER -s`.

One run gives sizes, times and quality. It needs `make web` first.
"""

import json
import os
import random
import shutil
import subprocess
from functools import cache
from pathlib import Path
from statistics import median

import brotli
from huggingface_hub import hf_hub_download

from bench.common import print_table
from bench.labels_quality import CUTOFFS, items_of, top_1
from trainer.data.beir import BeirFolder

ROOT = Path(__file__).parent.parent
MINILM_FILES = ("onnx/model_quantized.onnx", "tokenizer.json", "tokenizer_config.json")
SETS = ("real-typos", "prefixes", "settings", "clinc150")
LABELS, TIMED_QUERIES, JUDGED_QUERIES, ROUNDS = 400, 200, 500, 5


def sample(values, count):
    return random.Random(0).sample(values, min(count, len(values)))


def timed_task(folder):
    """Misspelt and unfinished commands, in a catalog that holds their answers."""
    sources = [BeirFolder(folder / name) for name in ("real-typos", "prefixes")]
    documents = sources[0].documents
    queries = sample([query for source in sources for query in source.queries("test")], TIMED_QUERIES)
    ids = dict.fromkeys([*(min(query.relevant) for query in queries), *documents])
    return {"items": items_of(documents, list(ids)[:LABELS]), "queries": [query.text for query in queries]}


def judged_menus(folder):
    """Each set's name, a menu's task, and its queries."""
    for name in SETS:
        source = BeirFolder(folder / name)
        judged = sample([query for query in source.queries("test") if query.relevant], JUDGED_QUERIES)
        for menu in dict.fromkeys(query.menu for query in judged):
            queries = [query for query in judged if query.menu == menu]
            texts = [query.text for query in queries]
            task = {"items": items_of(source.documents, menu), "queries": texts, "cutoff": CUTOFFS[name]}
            yield name, task, queries


def race_in(site, task):
    shutil.copytree(ROOT / "bench/browser", site, dirs_exist_ok=True)
    shutil.copy(ROOT / "web/test/site.js", site)
    for name in MINILM_FILES:
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), site / Path(name).name)
    (site / "task.json").write_text(json.dumps(task))
    environment = os.environ | {"PATH": f"{ROOT}/build/web/tools/bin{os.pathsep}{os.environ['PATH']}"}
    install = ["npm", "install", "--silent", "--ignore-scripts", *ROOT.glob("dist/riido-hints-*.tgz")]
    subprocess.check_call(install, cwd=site, env=environment)
    return json.loads(subprocess.check_output(["node", "race.js"], cwd=site, env=environment))


@cache
def wire_bytes(file):
    """Brotli's best level gains little on MiniLM's weights, and would take minutes."""
    return len(brotli.compress(file.read_bytes(), quality=9 if file.suffix == ".onnx" else 11))


def kilobytes(site, paths):
    """Code, and code with models."""
    files = [site / path.lstrip("/") for path in paths]
    code = [file for file in files if file.suffix not in (".riido", ".onnx", ".json")]
    return [f"{sum(map(wire_bytes, group)) / 1000:,.0f}" for group in (code, files)]


def versioned(site, engine):
    package, comma, rest = engine.partition(",")
    version = json.loads((site / "node_modules" / package / "package.json").read_bytes())["version"]
    return f"{package} {version}{comma}{rest}"


def test_sizes_times_and_quality(data, tmp_path):
    menus = list(judged_menus(data / "labels"))
    task = {"timed": timed_task(data / "labels"), "rounds": ROUNDS, "sets": [task for _, task, _ in menus]}
    report = race_in(tmp_path, task)
    costs, quality = [], []
    for engine, result in report["results"].items():
        name, pairs = versioned(tmp_path, engine), {name: [] for name in SETS}
        times = [median(each[part] for each in result["rounds"]) for part in ("first", "complete", "query")]
        costs.append([name, *kilobytes(tmp_path, result["files"]), *(f"{time:,.2f}" for time in times)])
        for (set_name, _, queries), answers in zip(menus, result["answers"], strict=True):
            pairs[set_name] += zip(answers, [query.relevant for query in queries], strict=True)
        quality.append([name, *map(top_1, pairs.values())])
    sizes, times = ["code, kB", "with models, kB"], ["first answer, ms", "with meaning, ms", "a query, ms"]
    print_table([f"{report['browser']}, {LABELS} labels", *sizes, *times], costs)
    print_table(["top-1", *SETS], quality)
