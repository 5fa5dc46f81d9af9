"""An exact result holds what was asked for, none is hidden, and a query that is nearly a name finds it."""

import json
import random
import re
import textwrap

import pytest

import runtime
from runtime import Repository

SHOP = {
    "app/tax.py": 'def apply_vat(total):\n    """Apply VAT to a total."""\n    return total * 1.2\n',
    "app/checkout.py": "def finish(cart):\n    return charge(apply_vat(cart.sum()))\n",
    "app/rates.py": "class RateTable:\n    def lookup(self):\n        pass\n\n\ndef apply_vat_rate(): ...\n",
    "app/session_middleware.py": "def wrap(handler):\n    return handler\n",
    "app/session.py": "class Session:\n    def lookup(self):\n        pass\n",
    "books/close.go": "package books\n\nfunc reconcileLedger(a, b []Entry) {\n}\n",
    "web/routes.py": '@app.get("/teams/{team_id}")\ndef show(): ...\n\n\n'
    '@app.get("/teams/<int:team_id>/members")\ndef people(): ...\n',
    "web/teams.py": 'def team_members(team):\n    """Get the members of teams."""\n',
    "site/app/orders/[id]/items/page.tsx": "export default function Page() {}\n",
    "bin/run.sh": 'echo "$OLD_HOME"\n',
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory, model):
    return repository_of(SHOP, tmp_path_factory.mktemp("shop"), model)


@pytest.fixture(scope="module")
def frames(tmp_path_factory, model):
    return repository_of(FRAMES, tmp_path_factory.mktemp("frames"), model)


def repository_of(files, root, model):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return Repository(root, model, cache=False)


@pytest.mark.parametrize(
    "name", ["apply_vat", "charge", "total", "session", "Session", "OLD_HOME", "applyVat", "apply_v", "HOME"]
)
def test_passages_that_hold_a_name_are_exact_and_precede_all_others(shop, name):
    matches, whole = shop.search(name, 200), re.compile(rf"\b{name}\b")
    holding = [bool(whole.search(match.text)) for match in matches]
    assert [match.exact for match in matches] == holding == sorted(holding, reverse=True)
    assert {one.path for one in matches if one.exact} == {path for path in SHOP if whole.search(SHOP[path])}


@pytest.mark.parametrize(
    "query", ["Basket.lookup", "apply the vat", "how is tax added", "Apply VAT to A Total"]
)
def test_what_is_only_likely_is_not_exact(shop, query):
    matches = shop.search(query)
    assert matches and not any(match.exact for match in matches)


@pytest.mark.parametrize(
    "query", ['"apply_va"', '"Apply_Vat"', '"applyVat"', '"total * 1.3"', '"=>"', '" "', '"Session.lookup"']
)
def test_a_quoted_query_that_nothing_holds_gives_nothing(shop, query):
    assert shop.search(query) == []


def test_quoted_text_is_found_in_every_file_that_holds_it(tree, model):
    draw = random.Random(1)
    pieces = ["count", "limit", "x", ">=", ">", "});", "?.", "설정", "\n", "\n}\n\nfunction f() {\n"]
    files = {
        f"{draw.choice(['src', 'vendor'])}/{n}.js": "let " + " ".join(draw.choices(pieces, k=30))
        for n in range(20)
    }
    repository = Repository(tree(files), model)
    for _ in range(60):
        phrase = " ".join(" ".join(draw.choices(pieces, k=draw.randint(1, 3))).split()) or "x"
        matches = repository.search(f'"{phrase}"', 200)
        assert {one.path for one in matches} == {
            path for path in files if phrase in " ".join(files[path].split())
        }
        for match in matches:
            assert match.exact and phrase in " ".join(match.text.split())
            assert match.text in "\n".join(
                files[match.path].split("\n")[match.start_line - 1 : match.end_line]
            )


@pytest.mark.parametrize("query", ['"count >= limit"', "count >= limit"])
def test_no_number_of_near_misses_or_matches_hides_one(tree, model, query):
    body = "def f(count, limit):\n    return count {} limit\n"
    files = {f"near{n}.py": body.format(">") for n in range(150)} | {
        f"z{n}.py": body.format(">=") for n in range(12)
    }
    matches = Repository(tree(files), model).search(query, 200)
    assert {match.path for match in matches[:12] if match.exact} == {path for path in files if path[0] == "z"}


@pytest.mark.parametrize(
    ("suffix", "method"),
    [
        ("py", "class {}:\n    def run(self):\n        {}\n"),
        ("dart", "class {} {{\n  void run() {{\n    {};\n  }}\n}}\n"),
    ],
)
def test_no_number_of_subclasses_hides_a_method(tree, model, suffix, method):
    files = {
        f"jobs/job_{n}.{suffix}": method.format(f"Import{n}Job", "run(job, run, Job)") for n in range(130)
    }
    first = Repository(tree(files | {f"zz/core.{suffix}": method.format("Job", "fail")}), model).search(
        "Job.run"
    )[0]
    assert (first.path, first.exact) == (f"zz/core.{suffix}", True)


@pytest.mark.parametrize(
    ("query", "path", "line"),
    [
        ("reconcileL", "books/close.go", 3),
        ("reconcileLegder", "books/close.go", 3),
        ("RateTabel", "app/rates.py", 1),
        ("Sesion.lookup", "app/session.py", 2),
        ("RateTable.lokup", "app/rates.py", 2),
        ("app/sesion_middleware.py", "app/session_middleware.py", 1),
        ("session_middleware.js", "app/session_middleware.py", 1),
        ("chekout.py:2", "app/checkout.py", 2),
        ("checkout.py:900", "app/checkout.py", 2),
        ("/srv/app/checkout.py:900:4", "app/checkout.py", 2),
        ("GET /teams/42/members?page=2", "web/routes.py", 6),
        ("https://example.com/api/v1/teams/acme/members/", "web/routes.py", 6),
        ("/teams/${id}", "web/routes.py", 2),
        ("/orders/7/items", "site/app/orders/[id]/items/page.tsx", 1),
    ],
)
def test_what_a_query_nearly_is_comes_first_and_is_not_exact(shop, query, path, line):
    first = shop.search(query)[0]
    assert (first.path, first.exact) == (path, False) and first.start_line <= line <= first.end_line


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.go", "package a\n\nfunc (e *Engine) Serve() {\n\tc := pool.Get().(*Context)\n}\n"),
        ("a.py", "class Engine:\n    def Serve(self):\n        return Context()\n"),
    ],
)
def test_a_method_is_not_that_of_a_type_which_it_mentions(tree, model, path, text):
    repository = Repository(tree({path: text}), model)
    assert repository.search("Engine.Serve")[0].exact
    assert not any(match.exact for match in repository.search("Context.Serve"))


def test_near_names_follow_edits(tree, model):
    repository = Repository(tree({"a.py": "def reconcile_books(): ..."}), model)
    assert repository.search("reconc")[0].name == "reconcile_books"
    tree({"a.py": "def reconcile_tills(): ..."})
    assert [match.name for match in repository.search("reconc")] == ["reconcile_tills"]


@pytest.mark.parametrize(
    "form", ["{}|{}", "{} | {}", r"{}\|{}", r"\b({}|{})\b", r"\b{}\b|\b{}\b", "{} OR {}", "{}|absent|{}"]
)
def test_names_joined_by_a_bar_give_each_definition(shop, form):
    assert [match.name for match in shop.search(form.format("apply_vat", "Session"), 2)] == [
        "apply_vat",
        "Session",
    ]


@pytest.mark.parametrize(
    "form",
    [
        "callers of {}",
        "where is `{}` used?",
        "{} usages",
        "find all references to {}()",
        "What invokes {}",
        "{} call sites",
    ],
)
def test_a_question_about_uses_gives_the_call_before_the_definition(shop, form):
    assert [match.name for match in shop.search(form.format("apply_vat"), 2)] == ["finish", "apply_vat"]


def test_what_a_function_calls_is_no_question_about_its_callers(shop):
    assert shop.search("what does apply_vat call")[0].name == "apply_vat"


def test_pasted_code_is_found_across_passages(tree, model):
    files = {
        "a.c": "int a() {\n  return 1;\n}\n\nint b() {\n  return 2;\n}\n",
        "b.c": "int b() {\n  return 1;\n}\n",
    }
    first = Repository(tree(files), model).search("  return 1;\n}\n\nint b() {")[0]
    assert (*first[:3], first.exact) == ("a.c", 1, 5, True)


LOGS = {
    "plain": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "coloured": lambda text: re.sub(r"\w+\.\w+", "\x1b[1;31m\\g<0>\x1b[0m", text),
}
FRAMES = {
    "store.py": "def fetch(k):\n    return {}[k]\n",
    "api.py": "def wrap(k):\n    return store.fetch(k)\n",
    "store.js": "function fetchIt(k) {\n  return k.a.b;\n}\n",
    "main.js": "function wrap() {\n  fetchIt({});\n}\n",
    **{
        f"{name}.{suffix}": "one\ntwo\n" for name in ("store", "main") for suffix in ("rb", "cs", "erl", "kt")
    },
    "lib/store.dart": "void f() {\n  a.b;\n}\n",
    **{
        f"com/{name}/Util.java": f"package com.{name};\nclass Util {{\n  int read() {{}}\n}}\n"
        for name in "ab"
    },
    **{f"{folder}/util.py": "def a():\n    pass\n" for folder in ("My Docs", "Docs")},
    **{
        f"app/{route}/page.tsx": "function Page() {\n  a.b;\n}\n"
        for route in ("[id]", "[...all]", "(shop)/cart", "cart")
    },
}


@pytest.mark.parametrize(
    ("query", "path"),
    [
        (
            'Traceback (most recent call last):\n  File "/srv/api.py", line 2, in wrap\n'
            '  File "/srv/store.py", line 2, in fetch\nKeyError: 1\n\n'
            "The above exception was the direct cause of the following exception:\n\n"
            'Traceback (most recent call last):\n  File "/srv/api.py", line 2, in wrap\nValueError: 1',
            "store.py",
        ),
        (
            "api.py:2: in wrap\n    store.fetch(k)\nstore.py:2: in fetch\n    {}[k]\nE   KeyError: 1",
            "store.py",
        ),
        (
            "Error\n    at wrap (/srv/main.js:2:4) {\n  [cause]: Error\n      at f (/srv/store.js:2:1)\n}",
            "store.js",
        ),
        ("Exception\n\tat com.a.Util.read(Util.java:3)", "com/a/Util.java"),
        (
            "Error\n\tat com.a.Util.read(Util.java:3)\nCaused by: Error\n\tat com.b.Util.read(Util.java:3)",
            "com/b/Util.java",
        ),
        ("My Docs/util.py:2", "My Docs/util.py"),
        ("Docs/util.py:2", "Docs/util.py"),
        ('  File "C:\\work\\My Docs\\util.py", line 2, in a', "My Docs/util.py"),
        ("TypeError\n    at Page (app/(shop)/cart/page.tsx:2:3)", "app/(shop)/cart/page.tsx"),
        ("TypeError\n    at Page (app/[...all]/page.tsx:2:3)", "app/[...all]/page.tsx"),
        ("TypeError\n    at Page (file:///srv/app/%5Bid%5D/page.tsx:2:3)", "app/[id]/page.tsx"),
        (
            'Stack (most recent call first):\n  File "store.py", line 2 in f\n  File "api.py", line 2 in w',
            "store.py",
        ),
        (
            "main.rb:2:in 'm': no (Wrapped)\n\tfrom main.rb:1:in 'x'\nstore.rb:2:in 'f': no (KeyError)",
            "store.rb",
        ),
        ("f@http://localhost:5173/store.js?t=17:2:3\nwrap@http://localhost:5173/main.js:2:1", "store.js"),
        ("TypeError\n    at f (http://localhost:3000/store.js:2:3)", "store.js"),
        ("https://example.com/shop/blob/main/store.js?plain=1#L2-L3", "store.js"),
        ("Fehler\n   bei Shop.F() in C:\\shop\\store.cs:Zeile 2.", "store.cs"),
        ("#0      f (package:shop/store.dart:2:3)", "lib/store.dart"),
        ("package:shop/store.dart 2:3  f", "lib/store.dart"),
        ('{badarg,[{store,f,1,[{file,"store.erl"},{line,2}]}]}', "store.erl"),
        ("[ERROR] /srv/com/b/Util.java:[3,7] cannot find symbol", "com/b/Util.java"),
        ("e: /srv/store.kt: (2, 3): Unresolved reference", "store.kt"),
    ],
)
@pytest.mark.parametrize("logged", LOGS)
def test_the_innermost_frame_of_the_first_cause_is_first_however_its_path_is_written(
    frames, query, path, logged
):
    first = frames.search(LOGS[logged](query))[0]
    assert (first.path, first.exact) == (path, True)


@pytest.mark.parametrize(
    ("trace", "path"),
    [
        (
            'Traceback (most recent call last):\n  File "C:\\new\\store.py", line 2, in fetch\nKeyError: 1\n'
            'Traceback (most recent call last):\n  File "C:\\new\\api.py", line 2, in wrap\nValueError: 1',
            "store.py",
        ),
        (
            "Error\n\tat com.a.Util.read(Util.java:3)\nCaused by: Error\n\tat com.b.Util.read(Util.java:3)",
            "com/b/Util.java",
        ),
    ],
)
@pytest.mark.parametrize("logged", [json.dumps, lambda trace: textwrap.indent(trace, "web-1 | ")])
def test_a_trace_is_read_from_a_log(frames, trace, path, logged):
    first = frames.search(f"12:00 {logged(trace)}")[0]
    assert (first.path, first.exact) == (path, True)


def test_a_query_of_blank_lines_is_read_in_one_pass(frames):
    assert frames.search("store.py:2" + " \n" * 49_000 + "KeyError")[0].path == "store.py"


@pytest.mark.parametrize(("word", "longer"), [("caf", "café"), ("clair", "éclair"), ("Ключ", "Ключи")])
def test_quoted_text_does_not_start_or_end_inside_a_word_of_any_alphabet(tree, model, word, longer):
    files = {"a.py": f"# {word.upper()} {longer}\nx = 1\n", "b.py": f"# {word}\nx = 1\n"}
    assert [match.path for match in Repository(tree(files), model).search(f'"{word}"')] == ["b.py"]


def test_a_definition_at_the_end_of_a_large_source_file_is_found(tree, model):
    large = f"// {'filler ' * 200}\n" * 800 + "function narrowUnion(t) {\n  return t;\n}\n"
    repository = Repository(tree({"checker.ts": large, "main.ts": "narrowUnion(input);\n"}), model)
    assert (
        repository.search("narrowUnion")[0].path
        == repository.references("narrowUnion")[0].path
        == "checker.ts"
    )


def test_a_piece_of_code_is_not_exact_inside_longer_words(tree):
    files = {"a.py": "ok = count > limit and discount >= limited\n", "b.py": "ok = count >= limit\n"}
    matches = runtime.Repository(tree(files)).search("count >= limit")
    assert [match.path for match in matches if match.exact] == ["b.py"]
