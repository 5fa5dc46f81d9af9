"""Repository search beside semble and a look at every file, and the miner, on Debian's golang-1.19-src.

apt-get install golang-1.19-src && pytest -s bench/test_repository_speed.py

RIIDO_BENCH_REPOSITORY names a Git clone, such as RuboCop's, for the figures that need a history.
RIIDO_BENCH_EARLIER names an earlier release's `riido`, which then runs beside this one.
"""

import itertools
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from subprocess import PIPE

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import runtime
from bench.common import ALL_CORES, each, peer_program, print_race, print_table, race
from bench.repository_peers import ripgrep_version, save_stand_in_model

TREE = Path(os.environ.get("RIIDO_BENCH_TREE", "/usr/share/go-1.19"))
REPOSITORY = os.environ.get("RIIDO_BENCH_REPOSITORY")
EARLIER = os.environ.get("RIIDO_BENCH_EARLIER")
RIIDO = [sys.executable, "-m", "runtime.cli.main"]
QUERIES = [
    "where are retries handled",
    "how does the scheduler steal work from other threads",
    "Transport.RoundTrip",
    "use of closed network connection",
    "fix a race when closing idle connections\n\nCloseIdleConnections can run while a dial is in flight.",
]
SEMBLE_LOOP = """import sys, semble
index = semble.SembleIndex.from_path(sys.argv[1])
for _ in sys.stdin: print(len([index.search(query) for query in sys.argv[2:]]), flush=True)"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    yield tmp_path / "cache"
    shutil.rmtree(tmp_path)


def copied(folder, count=None):
    """The tree, or `count` files from it, repeated as needed. Those of `net/http` are first."""
    if not TREE.is_dir():
        pytest.skip(f"needs {TREE}")
    files = sorted(
        filter(Path.is_file, TREE.rglob("*")), key=lambda file: ("/net/http/" not in str(file), file)
    )
    for number, file in zip(range(count or len(files)), itertools.cycle(files)):
        copy = folder / str(number // len(files)) / file.relative_to(TREE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    time.sleep(2)  # Files newer than this are read again by every new process.
    return folder


def cloned(folder):
    if not REPOSITORY:
        pytest.skip("needs RIIDO_BENCH_REPOSITORY")
    command("git", "clone", "--shared", REPOSITORY, folder)()
    time.sleep(2)
    return folder


def edit(folder):
    name = f"added{time.time_ns()}"
    with open(folder / "0/src/net/http/cgi/child.go", "a") as file:
        file.write(f"\nfunc {name}() {{}}\n")
    return name


def command(*words):
    return lambda: subprocess.run(words, check=True, capture_output=True)


def searches(tree):
    earlier = {"an earlier riido code": command(EARLIER, "code", QUERIES[0], tree)} if EARLIER else {}
    return {"riido code": command(*RIIDO, "code", QUERIES[0], tree), **earlier}


def semble_search(tree, tmp_path, monkeypatch):
    semble, program = peer_program("semble", "semble")
    save_stand_in_model(program.with_name("python"), tmp_path / "table")
    monkeypatch.setenv("SEMBLE_MODEL_NAME", str(tmp_path / "table"))
    return {semble: command(program, "search", QUERIES[0], tree)}


def scan(folder):
    for entry in os.scandir(folder):
        scan(entry.path) if entry.is_dir() else entry.stat()


def warm_race(tree, semble, python):
    """semble searches all of the queries for each line that it reads."""
    with subprocess.Popen(
        [python, "-c", SEMBLE_LOOP, tree, *QUERIES], bufsize=0, stdin=PIPE, stdout=PIPE
    ) as peer:
        runners = {
            "Repository.search": each(runtime.Repository(tree).search, QUERIES),
            semble: lambda: peer.stdin.write(b"\n") and int(peer.stdout.readline()),
        }
        return race(runners, 5, cores=ALL_CORES)


def test_commands(tmp_path, cache, monkeypatch):
    tree, (semble, program) = copied(tmp_path / "go"), peer_program("semble", "semble")
    runners = searches(tree) | semble_search(tree, tmp_path, monkeypatch)
    print_race("first index, seconds", race(runners, 1, cores=ALL_CORES, warm=False), 1)
    grep = {f"{ripgrep_version()}, for one word": command("rg", "-i", "retries", tree)}
    print_race("repeat query, ms", race(runners | grep, 3, cores=ALL_CORES, warm=False), 1e3)
    print_race("warm query, ms", warm_race(tree, semble, program.with_name("python")), 1e3 / len(QUERIES))
    edit(tree)
    print_race("query after an edit, ms", race(runners, 1, cores=ALL_CORES, warm=False), 1e3)
    sizes = [
        (one.name, sum(file.stat().st_size for file in one.rglob("*")) // 10**6) for one in cache.iterdir()
    ]
    print_table(["cache", "MB"], sizes)


def test_first_index_with_history(tmp_path, monkeypatch):
    tree = cloned(tmp_path / "clone")
    runners = searches(tree) | semble_search(tree, tmp_path, monkeypatch)
    print_race("first index with history, seconds", race(runners, 1, cores=ALL_CORES, warm=False), 1)


def test_history(tmp_path):
    tree = cloned(tmp_path / "clone")
    repository = runtime.Repository(tree)
    commit = command(
        "git", "-C", tree, "-c", "user.name=a", "-c", "user.email=a@b.c", "commit", "--allow-empty", "-mFix"
    )
    runners = {
        "Repository.search": lambda: repository.search(QUERIES[0]),
        "git commit": commit,
        "git commit, then Repository.search": lambda: commit() and repository.search(QUERIES[0]),
    }
    print_race("with history, ms", race(runners, 5, cores=ALL_CORES), 1e3)


def test_relatives_and_size(tmp_path, cache):
    def first_search(folder):
        [seconds] = race({"": searches(folder)["riido code"]}, 1, cores=ALL_CORES, warm=False).values()
        return seconds

    tree = cloned(tmp_path / "clone")
    first = first_search(tree)
    entries = runtime.Repository(tree).measure(QUERIES[0])[0].files.contents().values()
    source = sum(entry.size for entry in entries)
    sizes = {file.suffix[1:]: file.stat().st_size for file in cache.glob("riido/repositories/*")}
    sizes |= {"both": sum(sizes.values()), "source": source}
    print_table(
        ["", "MB", "times the source"], [(name, size / 1e6, size / source) for name, size in sizes.items()]
    )

    [(largest, _)] = Counter(entry.path.partition("/")[0] for entry in entries).most_common(1)
    folders = {f"the subfolder {largest}": tree / largest}
    for number, revision in enumerate(["HEAD", "HEAD~30"]):
        folder = folders[f"a work tree at {revision}"] = tmp_path / f"work{number}"
        command("git", "-C", tree, "worktree", "add", "--detach", folder, revision)()
    seconds = {"the repository": first} | {name: first_search(folder) for name, folder in folders.items()}
    print_table(
        ["first search in", "seconds", "share"], [(name, one, one / first) for name, one in seconds.items()]
    )


@pytest.mark.parametrize("count", [10, 3_000, 30_000])
def test_warm(tmp_path, count):
    tree = copied(tmp_path / "go", count)
    repository = runtime.Repository(tree)
    repository.search(QUERIES[0])

    def search_after_an_edit():
        assert repository.search(name := edit(tree))[0].name == name

    server = StdioServerParameters(
        command=RIIDO[0], args=[*RIIDO[1:], "mcp", str(tree)], env=dict(os.environ)
    )
    with start_blocking_portal() as loop, loop.wrap_async_context_manager(Client(server)) as client:
        runners = {
            "a scan of every file's status": each(scan, [tree] * len(QUERIES)),
            "Repository.search": each(repository.search, QUERIES),
            "MCP call": each(lambda query: loop.call(client.call_tool, "search", {"query": query}), QUERIES),
        }
        seconds = {name: taken / len(QUERIES) for name, taken in race(runners, 5, cores=ALL_CORES).items()}
    others = {
        "Repository.search after an edit": search_after_an_edit,
        "Repository.references": lambda: repository.references("RoundTrip"),
        "Repository.map": repository.map,
        **searches(tree),
    }
    print_race(f"{count:,} files, ms", seconds | race(others, 5, cores=ALL_CORES), 1e3)


def test_mine(tmp_path):
    mine = command(
        sys.executable, "-m", "trainer.cli", "mine", copied(tmp_path / "go"), "-o", tmp_path / "pairs"
    )
    [seconds] = race({"mine": mine}, 1, cores=ALL_CORES, warm=False).values()
    print_table(
        ["pairs", "seconds"], [((tmp_path / "pairs/queries.jsonl").read_bytes().count(b"\n"), seconds)]
    )
