"""Fuzz targets for what a repository holds: source, settings, manuals, ignore rules and commit messages.

Where a file's name chooses its parser, the first line of the input is that name's ending.
"""

import os
import re
from pathlib import Path

from runtime.repo import commits, ignoring, passages, secrets, syntax
from runtime.repo.languages import LANGUAGES, language_of
from runtime.repo.lines_kernel import lines_holding
from runtime.repo.roles import ROLES, RoleReader
from runtime.repo.sections import notebook_text
from runtime.search.names import declared_name
from tests.fuzz.readers import SCRATCH, ending_and_content

SOURCES = [
    b'.py\n# Reads.\n@cache\nclass A(B):\n    async def read(self):\n        """Why."""\n        return 1\n',
    b".go\npackage a\n\n// Close stops.\nfunc (s *S[T]) Close() error { return nil }\ntype S struct{}\n",
    b".ts\nexport default function(a) {}\nexport const b = async (c: C) => {}\nclass D { e() {} }\n",
    b".cpp\nnamespace a { template <class T> struct B { B(); int c() const { return 1; } }; }\n",
    b".rs\n/// Why.\n#[inline]\nimpl<T> A for B<T> { pub fn c(&self) {} }\nmod d { fn e() {} }\n",
    b".rb\nmodule A\n  # Why.\n  def self.b(c)\n    c\n  end\nend\n",
    b'.env.bak\n"-----BEGIN PRIVATE KEY-----\\n" + "' + b"Ab1+" * 12 + b'"\n',
    *(
        f"{language.suffixes.split()[0]}\nclass A {{ int b() {{ c(); }} }}\n".encode()
        for language in LANGUAGES
    ),
]
DAMAGED_SOURCES = [
    b".py\nclass A:\n    def b(self:\n        pass\n\n    def c(self):\n        return [1\n\ndef d(): pass\n",
    b".c\n#if A\nint b(void) {\n#else\nint b(int c) {\n#endif\n  return 1;\n}\nAPI(int) d() { e( }\n",
    b".java\nclass A {\n<<<<<<< HEAD\n  void b() {\n=======\n  void c() {\n>>>>>>> x\n  }\n}\n",
    b".ts\nexport class A {\n  b() { if (c) { }\n  d = <T,>(e: T) => `${e\n}\nfunction f() {}\n",
    b".rb\nclass A\n  def b\n    if c\n  end\n\n  def d; end\nend\n",
]
SETTINGS = [
    b".yaml\nkind: Job\nmetadata:\n  name: a\n---\n# Why.\nb: &c\n  - name: d\n    e: {f: [1]}\n<<: *c",
    b".yml\n{{- if .A }}\nb.c: {{ .D }}\n{{- end }}\ne: |\n  f\n g: [\n",
    b'.toml\na = 1\n# Why.\n[b."c d"]\ne.f = {g = [{id = "h"}]}\n[[i]]\nj = """\nk"""\n',
    b'.json\n{\n  // Why.\n  "a": {"b.c": [{"name": "d"}, 1,],},\n  "": null\n}\n',
    b'.tf\nresource "a" "b" {\n  c = { d = 1 }\n  e { f = <<X\ng\nX\n }\n}\nlocals { h = 1 }\ndata i {}',
]
SCHEMAS = [
    b'.proto\nsyntax = "a";\n// Why.\nmessage A {\n  map<string, B> c = 1 [(d) = {e: "}"}];\n'
    b"  oneof f { int32 g = 2; }\n enum H { I = 0; }\n}\nservice J { rpc K(A) returns (A); }\nextend .l.M {}",
    b'.graphql\n"""Why."""\ntype A implements B @c(d: "}") {\n  e(f: [G!] = [1]): H # i\n}\nenum J { K }\n'
    b"extend type A { l: M }\nunion N = A | J\nquery O($p: Q) { r { s } }\nschema { query: A }\n",
]
MANUALS = [
    b".md\n---\ntitle: A\n---\n# B `c` [d](e) {#f}\n\n```\n# g\n```\nH\xc3\xa9\n===\n> ## I\n\n|j|\n|-|\n",
    b".rst\n===\nA\n===\n\nb\n\nC\n---\n",
    b'.ipynb\n{"cells": [{"cell_type": "raw",\n "source": ["# A"]}, {"cell_type": "code", "source": "b"}]}',
]
MENTIONS = [
    b'.py\nfrom a import (\n    name,\n)\ndef name(): name(f"{name}", "name")  # name\n',
    b".ts\nimport { name } from 'a'\nnew name<T>(`${name}`) /* name */\n",
    b'.rb\nrequire "name"\nname :a, "#{name}"\n',
    b'.sh\nif name; then echo "$name"; fi # name\n',
    b".html\n<!-- name --><a b='name()'>{# name #}\n",
]
COMMIT_MESSAGES = [
    b'Fix (#12) by "A B" <a@b.org>\n\nThanks to Ada Lovelace\nfor it.\n\nSigned-off-by: C <c@[1.2.3.4]>\n',
    b"Bump left-pad@1.3.0\n\nAs Ada Lovelace said.\r\n* cc: d@localhost\n",
]
IGNORE_RULES = [b"# note\n*.log\n!keep.log\n/build/\ndocs/**\n**/a/[b-d]?\n\\#e\\ \n[![:alpha:]\\]-a]***\n"]


def source(data):
    ending, content = ending_and_content(data)
    path = "file" + ending
    secrets.name_test(os.fsdecode(data[:100]))(os.fsdecode(data[:100]))
    secrets.holds_private_key(content)
    declared_name(content.decode(errors="replace"))
    content = notebook_text(content) if ending == ".ipynb" else content
    cut = passages.split(path, content)
    assert all(0 <= passage.start < passage.end <= len(content) for passage in cut.passages)
    for one in cut.declarations:
        assert 0 <= one.start <= one.end <= len(content)
        assert 1 <= one.line <= one.end_line <= content.count(b"\n") + 1
    # The helper process hides our own exceptions with the grammars' crashes, and escapes the fuzzer's view.
    language = language_of(path, content)
    if (cut.declarations or cut.failure) and (language.grammar or language.reader):
        syntax.declarations_in(path, content)


def mentions(data):
    ending, content = ending_and_content(data)
    language = language_of("file" + ending, content)
    reader, lines = RoleReader(content, language.name if language else ""), content.split(b"\n")
    found = list(lines_holding(content, b"name"))
    for line, start, end, places in found:
        assert content[start:end].strip() == lines[line - 1].strip()
        assert all(reader.role(place, place + len(b"name"), 0) in ROLES for place in places)
    spaced = {number for number, line in enumerate(lines, 1) if re.search(rb"(?:^| )name(?: |$)", line)}
    assert spaced <= {line for line, *_ in found}


def commit_message(data):
    subject, body = commits._cleaned(data.decode(errors="replace"), {"Ada", "Lovelace"})
    assert "\n" not in subject and len(body) <= commits.MAX_BODY_CHARACTERS


def ignore_rules(text):
    file = Path(SCRATCH.name, ".ignore")
    file.write_bytes(text)
    rules = ignoring.RuleFile(SCRATCH.name, str(file), ignore_case=len(text) % 2)
    for path in ("keep.log", "build", "docs/a/bc", "a" * 200):
        rules.verdict(os.path.join(SCRATCH.name, path), "." not in path)
