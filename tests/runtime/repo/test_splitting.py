import pytest

from runtime.repo.declarations import FUNCTION_KINDS
from runtime.repo.passages import split, split_all


def functions_in(path, source):
    passages, declarations, _ = split(path, source)
    shown = [declarations[passage.declaration] for passage in passages if passage.declaration >= 0]
    return [found for found in shown if found.kind in FUNCTION_KINDS]


# A file, then the doc comment and code of each function in it.
CASES = {
    "a.py": (
        'class A:\n  @cached\n  def f(self):\n    """Doc."""\n    def inner(): pass\n'
        'async def g(): "é"\ndef h(): pass',
        [
            ('"""Doc."""', "@cached\n  def f(self):\n    def inner(): pass"),
            ('"é"', "async def g():"),
            ("", "def h(): pass"),
        ],
    ),
    "a.go": (
        "package a\n// Far.\n\n// One\n// two.\nfunc (t T) F() {}\nvar x = 1 // Other.\nfunc G() {}",
        [("// One\n// two.", "func (t T) F() {}"), ("", "func G() {}")],
    ),
    "a.js": (
        "/** A. */\nexport const f = () => 1;\n/** Class. */\nexport class C {\n/** M. */\nm() {}\n}"
        "\nconst o = {\n// P.\np: function () {}};",
        [("/** A. */", "export const f = () => 1;"), ("/** M. */", "m() {}"), ("// P.", "p: function () {}")],
    ),
    "a.ts": (
        "namespace N {\n/** A. */\nexport function f(a: number): void {}\n}",
        [("/** A. */", "export function f(a: number): void {}")],
    ),
    "a.tsx": ("// A.\nconst View = () => <p>hi</p>;", [("// A.", "const View = () => <p>hi</p>;")]),
    "a.rs": (
        "// Far.\n\nimpl T {\n/// A.\n#[inline]\npub fn f() {}\n}",
        [("/// A.", "#[inline]\npub fn f() {}")],
    ),
    "A.java": (
        "class A {\n/** A. */\n@Override\nint f() { return 1; }\nA() {}\n}",
        [("/** A. */", "@Override\nint f() { return 1; }"), ("", "A() {}")],
    ),
    "a.c": (
        "#if X\n/* A. */\nstatic char *f(void) { }\n#endif\n/* B. */\nchar *g(int);",
        [("/* A. */", "static char *f(void) { }"), ("/* B. */", "char *g(int);")],
    ),
    "a.HPP": (
        "namespace n {\n/// Class.\ntemplate <class T> class C {\n"
        "/// A.\ntemplate <class U> void f() {}\n};\n}",
        [("/// A.", "template <class U> void f() {}")],
    ),
}


@pytest.mark.parametrize("path", CASES)
def test_functions_are_found_with_their_comments_apart(path):
    text, expected = CASES[path]
    source = text.encode()
    functions = functions_in(path, source)
    assert [
        (found.doc(source).decode().strip(), found.code(source).decode()) for found in functions
    ] == expected


def test_a_module_wrapped_in_a_call_is_opened():
    source = b"(function () {\n" + b"function f() { return 1; }\n" * 100 + b"})();"
    assert len(functions_in("a.js", source)) == 100


def test_a_short_factory_is_opened_but_a_callback_is_not():
    source = b"define(function () { function make() { return 1; } });\n"
    source += b"it('adds', () => { const f = () => 1; expect(f() + f()).toBe(2); expect(f()).toBe(1); });"
    assert [found.name for found in functions_in("a.js", source)] == ["make", ""]


def test_deep_nesting_is_passed_over():
    assert functions_in("a.js", b"x = " + b"(" * 5000 + b"() => 1" + b")" * 5000) == []


def test_a_decorated_class_is_not_taken_for_its_only_method():
    source = b"@dataclass\nclass Cart:\n    def total(self): pass"
    assert [(found.container, found.name, found.code(source)) for found in functions_in("a.py", source)] == [
        ("Cart", "total", b"def total(self): pass")
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "".join(" " * depth + "if x:\n" for depth in range(520)) + " " * 520 + "'needle'\n"),
        ("a.py", "x = 1\n" + "#\n" * 20_000 + "needle = 1"),
        ("a.cpp", "a<" * 20_000 + "needle"),
    ],
    ids=["crash", "time", "memory"],
)
def test_a_file_that_defeats_its_grammar_is_cut_into_windows(path, text):
    source, sound = text.encode(), ("b.py", b"def sound(): pass")
    before, defeated, after = split_all([sound, (path, source), sound])
    assert b"needle" in source[slice(*defeated.passages[-1][:2])]
    assert before == after and [found.name for found in after.declarations] == ["sound"]


def test_the_parser_runs_no_module_of_the_current_folder(tree, run):
    root = tree({"tree_sitter_python.py": "open('ran', 'w')", "a.py": "def refund(): pass"})
    assert "a.py" in run("riido", "code", "refund", cwd=root).stdout
    assert not (root / "ran").exists()
