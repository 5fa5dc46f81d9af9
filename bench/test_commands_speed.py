"""Every command as a whole process, from ten items to ten times the usual: seconds and peak megabytes."""

import asyncio
import csv
import json
import os
import sys
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from bench import inputs
from bench.common import print_table, whole_process

# What each size's folder holds is written by `prepare`, or by an earlier line.
LINES = [
    "riido-hints --limit 20 < request.json",
    "riido-hints --model code --limit 20 < request.json",
    "riido-hints --model code --session --limit 20 < session.jsonl",
    "riido search labels.txt 'opne file'",
    "riido code 'parse a header' tree",
    "riido code 'open a socket' tree",
    "riido-train mine tree -o mined",
    "riido-train ranker pairs.csv -o ranker.riido",
    "riido-train encoder pairs.csv --no-menu -o encoder.riido",
    "riido-train encoder menu.csv --budget 32768 -o menu.riido",
    "riido-train gate pairs.csv others.csv -o gate.riido",
    "riido-train ngram text.txt -o text.riido",
    "riido-train ngram --log labels.txt --min-count 1 -o log.riido",
    "riido score text.txt --model text.riido",
    "riido complete 'test re' --model log.riido",
    "riido verify text.riido",
    "riido export-onnx log.riido -o log.onnx",
    "riido export-onnx code --text",
]
SESSION_QUERIES = 20
ITEMS_AN_EXAMPLE = 10


def write_pairs(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("query", "label"), *rows])


def prepare(folder, size):
    texts, labels = inputs.functions(size), inputs.labels(size)
    code = inputs.valid_functions(size)
    queries = inputs.questions(texts, SESSION_QUERIES, 6)
    documents = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    request = json.dumps({"snapshot_id": "s", "query": queries[0], "documents": documents})
    files = {
        "request.json": request,
        "session.jsonl": "\n".join([request, *(json.dumps({"query": query}) for query in queries[1:])]),
        "labels.txt": "\n".join(labels),
        "text.txt": "\n".join(texts).replace("\0", ""),
        **{f"tree/m{start}.py": "\n\n".join(code[start : start + 20]) for start in range(0, size, 20)},
    }
    (folder / "tree").mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_text(content, "utf-8")
    count = max(size // ITEMS_AN_EXAMPLE, 10)
    pairs = [(inputs.questions([text], 1, 5)[0], text) for text in inputs.functions(2 * count)]
    write_pairs(folder / "pairs.csv", pairs[:count])
    write_pairs(folder / "others.csv", pairs[count:])
    menu = labels[: max(int(count**0.5), 2)]
    write_pairs(
        folder / "menu.csv",
        [(f"{menu[row % len(menu)]} {pairs[row][0]}", menu[row % len(menu)]) for row in range(count)],
    )


async def mcp_call_seconds(folder):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "runtime.cli.main", "mcp", str(folder)], env=dict(os.environ)
    )
    async with Client(server) as client:
        await client.call_tool("search", {"query": "warm up"})
        start = time.perf_counter()
        for _ in range(10):
            await client.call_tool("search", {"query": "parse a header"})
        return (time.perf_counter() - start) / 10


def test_commands(tmp_path, monkeypatch):
    for variable in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    whole_process("riido-train keygen", tmp_path)
    rows = {line: [f"`{line}`"] for line in [*LINES, "riido mcp"]}
    for size in inputs.SIZES:
        folder = tmp_path / str(size)
        prepare(folder, size)
        for line in LINES:
            status, seconds, megabytes = whole_process(line, folder)
            note = {0: "", 3: ", rejected"}.get(status, ", refused")
            rows[line].append(f"{seconds:.2f} s, {megabytes:.0f} MB{note}")
        rows["riido mcp"].append(f"{asyncio.run(mcp_call_seconds(folder / 'tree')) * 1e3:.0f} ms a call")
    print_table(["items", *(f"{size:,}" for size in inputs.SIZES)], rows.values())
