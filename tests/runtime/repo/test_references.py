"""Every line that holds a name, its role and container, and the commands and map built around them."""

import json
import random
import re

import pytest

import runtime
from runtime import Repository

LEDGER = {
    "books/ledger.py": "class Ledger:\n    def post(self, entry):\n        pass\n\n"
    "    def close(self):\n        self.post(None)\n",
    "blog/feed.py": "class Feed:\n    def post(self):\n        self.post()\n\n\nFeed().post()\n",
    "app/till.py": "from books import Ledger\n\n\ndef pay(other):\n    other.post(0)\n    book = Ledger()\n"
    "    book.post(1)\n",
    "app/shop.py": "def sell(main_ledger):\n    main_ledger.post(2)\n    handler = post\n",
    "tests/test_post.py": "def test_it():\n    post()\n",
    "README.md": "# Books\n\nBooks keeps a small shop's accounts.\n\n## Use\n\nCall post(entry).\n",
}
# Each line that holds `ping` ends in its role's first letter, after a `§` that is taken out.
ROLES = {
    "a.py": 'from net import (\n    pong,\n    ping,§i\n)\n@ping§c\ndef f(x=ping):§u\n    """It\'s\n'
    '    ping(1)§t\n    """\n    # don\'t ping()§t\n    g("ping", f"{x}")§t\n    g(f"{ping()}")§c\n'
    '    g("#", ping(2))§c\n    def ping(): pass§d\n    return x // ping§u',
    "a.ts": 'import { ping } from "./net";§i\nconst x = require("ping");§i\n/* a\n ping() */§t\n'
    "let s = `a\n ping§t\n ${ping()}`;§c\nnew ping;§c\nping<string>(1);§c\n"
    'let y = "http://a", z = ping;§u\nconst ping = () => 1;§d',
    "a.go": 'package a\nimport (\n\t"fmt"\n\t"net/ping"§i\n)\n// ping pings.§t\nfunc ping() {§d\n'
    "\tgo ping()§c\n\tf('\"', ping)§u\n}",
    "a.rs": "use net::{\n    ping,§i\n};\nfn f<'a>(x: &'a str, y: ping, z: &'a u8) {§u\n    ping!(x);§c\n"
    "    ping::<u8>();§c\n}",
    "a.c": '#include "ping.h"§i\nint ping(void);§d\nint f(void) {\n  struct ping *p;§u\n  ping();§c\n}',
    "b.rb": "def f\n  @ping ||= 3§u\n  ping > 2§c\n  g(:ping)§u\n  g(ping: 1)§u\n  x if ping§c\nend\n"
    "def g(ping)§u\n  ping > 2§u\nend\ndef h\n  all.each do |ping|§u\n    puts ping§u\n  end\nend",
    "a.rb": "def f\n  ping 1§c\n  a.ping§c\n  ping = 2§u\n  # ping§t\nend",
    "a.sh": 'ping -c 1§c\necho "$ping"§u\necho ${#a} $(ping)§c\n# ping§t',
    "a.dart": "void ping(int x) {§d\n  ping(x);§c\n}",
    "a.sql": "-- ping§t\nSELECT ping(1);§c",
    "a.yaml": "ping: 1§d\nb: ping§u\n# ping§t",
    "a.md": "# ping§t\n\nping()§t",
}


def test_references_are_the_lines_that_a_plain_scan_finds(tree, model):
    draw = random.Random(0)
    names = [
        "send",
        "send_mail",
        "sendMail",
        "_send",
        "x",
        "_",
        "end",
        "größe",
        "설정",
        "42",
        "dry-run",
        "$el",
    ]
    pieces = [*names, *" \n\n.($'\"#_-é\u200e\\", "\\n", "def ", "/*"]
    paths = [
        f"{folder}/{number}.{suffix}"
        for folder in ("src", "vendor")
        for number in range(4)
        for suffix in ("py", "js", "txt")
    ]
    files = {path: "".join(draw.choices(pieces, k=draw.choice([3, 400]))) for path in paths}
    repository = Repository(tree(files), model)
    for name in names:
        whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        lines = [(path, *line) for path, text in files.items() for line in enumerate(text.split("\n"), 1)]
        assert sorted(one[:3] for one in repository.references(name)) == sorted(
            one for one in lines if whole.search(one[2])
        )


@pytest.mark.parametrize("path", ROLES)
def test_each_line_has_its_role(tree, model, path):
    lines = ROLES[path].split("\n")
    repository = Repository(tree({path: re.sub("§.", "", ROLES[path]) + "\n"}), model)
    found = {one.text: one.role[0] for one in repository.references("ping")}
    assert found == {line[:-2]: line[-1] for line in lines if "§" in line}


def test_definitions_come_first_then_calls_in_source_code(tree, model):
    found = Repository(tree(LEDGER), model).references("post")
    assert [one.role for one in found] == ["definition"] * 2 + ["call"] * 6 + ["use", "call", "text"]
    assert {one.container for one in found} == {
        "",
        "Feed",
        "Feed.post",
        "Ledger",
        "Ledger.close",
        "pay",
        "sell",
        "test_it",
        "Books.Use",
    }


@pytest.mark.parametrize("name", ["Ledger.post", "Ledger::post", "books.Ledger#post()", "`Ledger.post`"])
def test_a_class_puts_its_own_uses_first_and_drops_none(tree, model, name):
    repository = Repository(tree(LEDGER), model)
    found = repository.references(name)
    assert sorted(found) == sorted(repository.references("post"))
    assert [one.text.strip() for one in found[:5]] == [
        "def post(self, entry):",
        "main_ledger.post(2)",
        "book.post(1)",
        "self.post(None)",
        "other.post(0)",
    ]


@pytest.mark.parametrize(
    "declaration",
    ["Ledger x = open();", "x := &Ledger{}", "x: Ledger", "func f(x *books.Ledger)", "$x = new Ledger"],
)
def test_a_variables_type_is_read_in_any_notation(tree, model, declaration):
    repository = Repository(tree({"a.dart": f"{declaration}\ny.post(1);\nx.post(2);\n"}), model)
    assert [one.line for one in repository.references("Ledger.post")] == [3, 2]


def test_references_take_filters_and_several_names_and_see_edits(tree, model):
    repository = Repository(tree(LEDGER), model)
    assert [one.path for one in repository.references("post", content="tests")] == ["tests/test_post.py"]
    assert [one.line for one in repository.references("pay|book", paths="app")] == [4, 6, 7]
    tree({"app/till.py": b"\xef\xbb\xbf\r\n\r\nbook = 1\r\n"})
    assert repository.references("pay|book") == [("app/till.py", 3, "book = 1", "definition", "")]


@pytest.mark.parametrize("name", ["", " ", None, 3, "a\nb", "a" * 2000])
def test_a_bad_name_is_refused(tree, model, name):
    with pytest.raises(runtime.InputError, match="the name is"):
        Repository(tree({}), model).references(name)


def test_configuration_is_a_kind_of_content(tree, model):
    config = ["app.yaml", "setup.cfg", "deploy/main.tf", "Dockerfile", "package.json", ".editorconfig"]
    others = [
        "app.py",
        "README.md",
        "package-lock.json",
        "rows.csv",
        "rows.jsonl",
        "locales/de.json",
        "tests/a.yml",
    ]
    repository = Repository(tree(dict.fromkeys(config + others, "timeout = 30\n")), model)
    assert {one.path for one in repository.references("timeout", content="config")} == set(config)
    assert {one.path for one in repository.search("timeout", content="config")} == set(config)


def test_a_map_shows_guides_folders_and_what_is_used_most_within_its_budget(tree, model):
    users = {
        f"app/part{n}/view.py": f"from core import OrderBook\n\n\nclass View{n}(OrderBook): ...\n"
        for n in range(40)
    }
    core = {
        "core/orders.py": "class Unused: ...\n\n\nclass OrderBook: ...\n",
        "AGENTS.md": "Run make.",
        ".env": "A=1",
    }
    repository = Repository(tree(LEDGER | users | core), model)
    text = repository.map()
    assert "README.md, AGENTS.md\nBooks keeps a small shop's accounts." in text and "app/ 42" in text
    assert "Most used declarations:\ncore/orders.py: OrderBook, Unused" in text and ".env" not in text
    assert all(len(repository.map(tokens=tokens)) <= 4 * tokens for tokens in (50, 100, 300))
    assert "books/ledger.py: Ledger" in repository.map("books") and "core" not in repository.map("books")
    for folder in ("..", "absent", "README.md", None):
        with pytest.raises(runtime.InputError, match="not a folder with searched files"):
            repository.map(folder)
    with pytest.raises(runtime.InputError, match="tokens is 0"):
        repository.map(tokens=0)


def test_the_commands(tree, run):
    root = tree(LEDGER | {"dump.csv": "1,2\n" * 300_000})
    page = run("riido", "refs", "Ledger.post", "-n", "2", cwd=root)
    assert page.stdout.split("\n")[:4] == [
        "11 lines with post in 6 files.",
        "",
        "books/ledger.py",
        "  2 definition in Ledger: def post(self, entry):",
    ]
    assert "--page 2" in page.stderr and "dump.csv" in page.stderr
    assert json.loads(run("riido", "refs", "sell", root, "--json").stdout) == [
        {
            "path": "app/shop.py",
            "line": 1,
            "text": "def sell(main_ledger):",
            "role": "definition",
            "container": "",
        }
    ]
    assert run("riido", "outline", root / "blog/feed.py").stdout == "1-3 type Feed\n2-3 function Feed.post\n"
    assert "Most used declarations:" in run("riido", "outline", cwd=root).stdout
    assert run("riido", "outline", "--skipped", root).stdout.startswith("dump.csv: it is too large")
    assert "no file or folder" in run("riido", "outline", "absent", cwd=root).stderr
    whole = run("riido", "code", "Ledger.close", "--tokens", "50", cwd=root).stdout
    assert whole == "books/ledger.py:5-6 Ledger.close\n    def close(self):\n        self.post(None)\n"
