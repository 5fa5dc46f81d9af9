import pytest

from runtime.repo.passages import split

# A type with two methods, and a function after it. `@` stands for a line of the first method.
FILES = {
    "a.kt": "class A {\n  fun one() {\n    @\n  }\n\n  fun two() {}\n}\n\nfun last() {}\n",
    "a.swift": "class A {\n  func one() {\n    @\n  }\n\n  func two() {}\n}\n\nfunc last() {}\n",
    "a.scala": "class A {\n  def one() = {\n    @\n  }\n\n  def two() = {}\n}\n\ndef last() = {}\n",
    "a.ts": "class A {\n  one() {\n    @\n  }\n\n  two() {}\n}\n\nfunction last() {}\n",
    "a.cc": "struct A\n{\n  void one()\n  {\n    @\n  }\n\n  void two() {}\n};\n\nvoid last() {}\n",
    "a.php": "<?php\nclass A {\n  function one() {\n    @\n  }\n  function two() {}\n}\nfunction last() {}\n",
    "a.rs": "trait A {\n  fn one() {\n    @\n  }\n\n  fn two() {}\n}\n\nfn last() {}\n",
    "a.py": "class A:\n  def one():\n    @\n\n  def two(): pass\n\ndef last(): pass\n",
    "a.rb": "class A\n  def one\n    @\n  end\n\n  def two\n    2\n  end\nend\n\ndef last\n  3\nend\n",
}


def outline(path, text):
    found = split(path, text.encode()).declarations
    return [f"{each.container}.{each.name}".lstrip(".") for each in found if each.name]


@pytest.mark.parametrize("line", ["call(a, [1,", "if (x) {", 'say("open)', "is Int if x > 0 -> 1"])
@pytest.mark.parametrize("path", FILES)
def test_an_error_costs_no_declaration_around_it(path, line):
    assert outline(path, FILES[path].replace("@", line)) == ["A", "A.one", "A.two", "last"]


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ('val s = $$"a $b"', ["s"]),
        ("context(l: Logger)\nfun log() {}", ["log"]),
        ("fun g(x: Any) = when (x) {\n  is Int if x > 0 -> 1\n  else -> 2\n}", ["g"]),
        ("class B(val x: ?? [) {\n  fun inner() {}\n}", ["B", "B.inner"]),
        ("class B {\n  fun inner() {}", ["B", "B.inner"]),
        ('val s = $$"""\nfun quoted() {}\n"""', ["s"]),
    ],
)
def test_a_declaration_with_unknown_syntax_keeps_its_name(code, names):
    text = f"class A {{\n  fun one() {{}}\n}}\n\n{code}\n\nclass Z {{\n  fun two() {{}}\n}}\n"
    assert outline("a.kt", text) == ["A", "A.one", *names, "Z", "Z.two"]


def test_a_repaired_file_keeps_its_lines_and_reports_the_error():
    source = b"fun one() {\n  if (x) {\n}\n\n/** Two. */\nfun two() {\n}\n"
    _, (one, two), failure = split("a.kt", source)
    assert (one.line, one.end_line, two.line, two.end_line) == (1, 3, 6, 7)
    assert two.doc(source).strip() == b"/** Two. */"
    assert "syntax" in failure


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.cs", "static class E {\n extension(string s) {\n  int N => 1;\n }\n}", ["E", "E.N"]),
        ("a.cs", "union Pet(Cat, Dog) { void Speak() { } }", ["Pet", "Pet.Speak"]),
        ("a.c", "#ifdef A\nint a;\n#elifdef B\nint b;\n#elifndef C\nint c;\n#endif\n", ["a", "b", "c"]),
        ("a.swift", 'macro m() = #externalMacro(module: "M", type: "S")\nprecedencegroup P {}', ["m", "P"]),
        ("a.swift", "infix operator <~>: P", ["<~>"]),
        ("a.cppm", "export module m;\nimport std;\nexport namespace n {\nclass P {};\n}", ["n", "n.P"]),
        ("a.cpp", "export {\nint f();\n}\nexport template <class T>\nT g() { int local; }", ["f", "g"]),
        ("a.cpp", "namespace fs = std::filesystem;", ["fs"]),
        ("a.md", "# A\n\n- ```sh\n  ls\n  ```\n\n~~~ sh\n# no\n~~~\n<!--\n# no\n-->\n  ## C#", ["A", "A.C#"]),
        ("a.md", "+++\n# no\n+++\n# [The `x`](u) *y* {#id}\n---\nB\n-\n", ["The x y", "The x y.B"]),
        ("a.rst", "===\nOne\n===\n\nTwo\n---\n\n# no\n", ["One", "One.Two"]),
    ],
)
def test_newer_and_rarer_forms_are_known(path, text, names):
    assert outline(path, text) == names


def test_a_heading_keeps_its_place_after_bytes_that_are_not_text():
    source = b"caf\xe9 \xff\xfe \xed\x95\x9c\n\n# Menu\nSoup"
    (section,) = split("a.md", source).declarations
    assert (section.line, section.code(source)) == (3, b"# Menu\nSoup")
