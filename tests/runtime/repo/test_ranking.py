"""What comes first: reported cases, exact things, kinds of file, filters and outlines."""

import json
import math
import random
import re
from pathlib import Path

import pytest

import runtime
from formats import container
from runtime import Repository
from runtime.loading import from_bytes
from runtime.repo.features import FILE_FEATURES, SETS

CASE_FILES = sorted((Path(__file__).parents[2] / "cases").glob("reported-repository*.jsonl"))
CASES = [json.loads(line) for file in CASE_FILES for line in file.read_text("utf-8").splitlines()]

UPLOAD = '''import os

LIMIT = 5


class Uploader:
    """Sends files to the store."""

    def upload(self, file):
        if file.size > LIMIT:
            raise ValueError(f"cannot send {file.name}: it is larger than the limit of {LIMIT}")
        self.store.put(file)

    def cancel(self):
        raise RuntimeError("the upload has already finished")
'''
FILES = {
    "src/app/upload.py": UPLOAD,
    "src/app/limits.py": "def check_limit(file, limit):\n    '''Is the file larger than the limit?'''\n",
    "src/legacy/upload.py": "def upload(file):\n    send(file)\n",
    "cmd/tree.go": "package cmd\n\nfunc Walk() {\n}\n\nfunc (q *Queue) cancel() {\n\tq.finished = true\n}\n",
    "lib/ledger.ml": "(* settle_accounts is below *)\n" + "let x = 1\n" * 80 + "let settle_accounts a = a\n",
    "tests/test_upload.py": "def test_upload(file):\n    assert Uploader().upload(file)\n",
    "docs/uploads.md": "# Uploads\n\nTo upload a file, pick it.\n\n## Limits\n\nFive bytes.\n",
    "bin/sync.sh": 'sync() {\n  rsync --dry-run "$FILE_LIMIT_BYTES" || die "store full"\n}\n',
    "bin/store.sh": "# Run a dry store, or a full one, in bytes.\nstore() {\n  full; dry; run; limit\n}\n",
    "app/[id]/page.tsx": "export function uploadPage() {}\n",
}


@pytest.fixture(scope="module")
def repository(tmp_path_factory, model):
    root = tmp_path_factory.mktemp("shop")
    for path, text in FILES.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        return Repository(root, model)


def saved(file):
    if isinstance(file, str):
        return file
    return file["text"].replace("PADDING", "A" * file.get("padding", 0)).encode(file.get("encoding", "utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reported_case(case, tree, model):
    root = tree({path: saved(file) for path, file in case["files"].items()})
    matches = Repository(root, model).search(case["query"])
    first, paths = matches[0], [match.path for match in matches]
    assert first.path == case.get("first", first.path)
    assert first.start_line <= case.get("first_line", first.start_line) <= first.end_line
    assert first.end_line - first.start_line < case.get("max_lines", 1000)
    if within := case.get("within"):
        assert set(within["paths"]) <= set(paths[: within["n"]])
    assert set(paths).isdisjoint(case.get("absent", ()))


@pytest.mark.parametrize(
    ("query", "path", "line"),
    [
        ("Uploader", "src/app/upload.py", 6),
        ("class Uploader", "src/app/upload.py", 6),
        ("LIMIT", "src/app/upload.py", 3),
        ("Uploader.cancel", "src/app/upload.py", 14),
        ("Queue::cancel()", "cmd/tree.go", 6),
        ("legacy.upload", "src/legacy/upload.py", 1),
        ("check the limit", "src/app/limits.py", 1),
        ("settle_accounts", "lib/ledger.ml", 82),
        ("queue.Walk", "cmd/tree.go", 3),
        ("--dry-run", "bin/sync.sh", 2),
        ("LIMIT_BYTES", "bin/sync.sh", 2),
        ("store full", "bin/sync.sh", 2),
        ("@Uploader.cancel(now)", "src/app/upload.py", 14),
        ("tests/test_upload.py::test_upload[big]", "tests/test_upload.py", 1),
        ("app.limits", "src/app/limits.py", 1),
        ("tree.go line 7", "cmd/tree.go", 7),
        ("shop error the upload has already finished", "src/app/upload.py", 15),
        ("self.store.put", "src/app/upload.py", 12),
        ("q.finished = true", "cmd/tree.go", 7),
        ("the upload has already finished", "src/app/upload.py", 15),
        ("RuntimeError: the upload has already finished", "src/app/upload.py", 15),
        ("cannot send a.png: it is larger than the limit of 5", "src/app/upload.py", 11),
        ('why do I get "already finished" when I check the limit', "src/app/upload.py", 15),
        ('"pick it"', "docs/uploads.md", 3),
        ("tree.go", "cmd/tree.go", 1),
        ("tree.go:7", "cmd/tree.go", 7),
        ("./cmd/tree.go:3:14", "cmd/tree.go", 3),
        (r"C:\shop\src\legacy\upload.py:2", "src/legacy/upload.py", 2),
        ("https://example.com/shop/blob/main/src/app/upload.py#L15", "src/app/upload.py", 15),
        ("panic: oops\n\nmain.Walk()\n\t/ci/shop/cmd/tree.go:4 +0x1d", "cmd/tree.go", 4),
        (
            "Traceback (most recent call last):\n"
            '  File "/srv/src/app/limits.py", line 1, in check_limit\n'
            '  File "/srv/src/app/upload.py", line 12, in upload\n'
            '  File "/srv/src/legacy/upload.py", line 900, in upload\n'
            '  File "/venv/site-packages/store/upload.py", line 2, in put\n'
            "OSError: disk full",
            "src/app/upload.py",
            12,
        ),
    ],
)
def test_exact_things_come_first(repository, query, path, line):
    first = repository.search(query)[0]
    assert first.path == path and first.start_line <= line <= first.end_line


@pytest.mark.parametrize(
    ("query", "folder"),
    [
        ("upload a file", "src/"),
        ("tests for uploading a file", "tests/"),
        ("where is upload tested", "tests/"),
        ("documentation on uploading a file", "docs/"),
    ],
)
def test_a_query_gets_the_kind_of_file_that_it_asks_for(repository, query, folder):
    assert repository.search(query)[0].path.startswith(folder)


def test_a_first_page_shows_different_files_and_later_ones_every_passage(tree, model):
    many = "".join(f"def retry_{number}(request):\n    pass\n" for number in range(12))
    repository = Repository(tree({f"m{number}.py": many for number in range(12)}), model)
    matches = repository.search("retry a request", 200)
    assert len({match.path for match in matches[:10]}) == 10
    assert len({match[:2] for match in matches}) == len(matches) == 144
    assert [match.score for match in matches] == sorted((match.score for match in matches), reverse=True)
    assert repository.search("retry a request", 15) == matches[:15]


def test_a_printed_message_is_found_however_its_function_ranks(tree, model):
    steps = "".join(f"    step_{number}(value)\n" for number in range(60))
    rival = "def finish_write():\n    'Cannot finish: RuntimeError after a write'\n"
    files = {f"finish{number}.py": rival * 3 for number in range(60)}
    files["web.py"] = f"def go():\n{steps}    raise RuntimeError(f'Cannot write {{what}} after the finish')\n"
    repository, printed = Repository(tree(files), model), "RuntimeError: Cannot write a.txt after the finish"
    assert repository.search(printed)[0].path == "web.py"
    assert repository.search(f"It broke again today\n```\n{printed}\n```")[0].path == "web.py"


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        ('fail(f"invalid mimetype {v!r}")', "ValueError: invalid mimetype 'text / html'"),
        ('log(" * Running on %s" % host)', " * Running on http://127.0.0.1:5000"),
        ("log(`Route ${m}:${u} not found`)", "Route GET:/users not found"),
        ('wrap("open config: %w", err)', "start: open config: no such file or directory"),
        ('fail("Unsupported Config Type %q", s)', "Unsupported Config Type xml"),
        ("fail(`You gave ${\n  x\n} where a stream was due.`)", "You gave 'null' where a stream was due."),
    ],
)
def test_a_short_message_is_found_past_its_namesakes_and_its_tests(tree, model, source, printed):
    words = re.findall("[A-Za-z]+", printed)
    name = "".join(map(str.title, words))
    files = {f"lib/{word.lower()}.js": f"function {word}{name}(config) {{}}\n" for word in words}
    files |= {f"test/t{number}.test.js": f"expect({printed!r})\n" for number in range(30)}
    root = tree(files | {"lib/z.js": f"function z() {{\n{source}\n}}\n"})
    assert Repository(root, model).search(printed)[0].path == "lib/z.js"


NOTATIONS = {
    "a/viper.go": "package viper\n\nfunc Find() {\n}\n\nfunc (v *Viper) Find() {\n}\n",
    "a/io.rs": "struct Pipe;\n\nimpl Show for Pipe {\n  fn show() {}\n}\n\nimpl Tap {\n  fn show() {}\n}\n",
    "a/pool.h": "class Pool {\n  Pool();\n\n  ~Pool() POOL_NOEXCEPT override;\n};\n",
    "a/Job.php": "<?php\nclass Job\n{\n    public static $retryDelay = 1;\n}\n",
    "a/Run.php": "<?php\nfunction retryDelayOfJob() { return Job::$retryDelay; }\n",
    "a/box.rb": "class Box\n  def key?(k)\n  end\n  alias has_key? key?\nend\n",
    "a/reply.js": "function Reply() {}\nReply.prototype.send = function () {}\n",
    "test/reply.test.js": "reply.send = () => {}\n",
    "a/symbols.js": "module.exports = {\n  kRequest: Symbol('r')\n}\n",
    "a/request.js": "const { kRequest } = require('./symbols')\n",
    "a/Outer.java": "class Outer {}\n",
    "a/Cause.java": "class Cause {}\n",
}


@pytest.mark.parametrize(
    ("query", "path", "line"),
    [
        ("(*Viper).Find", "a/viper.go", 6),
        ("example.com/spf/viper.(*Viper).Find", "a/viper.go", 6),
        ("<io::Pipe as io::Show>::show", "a/io.rs", 4),
        ("Tap<T>::show", "a/io.rs", 8),
        ("impl Show for Pipe", "a/io.rs", 3),
        ("Pool::~Pool", "a/pool.h", 4),
        ("Job::$retryDelay", "a/Job.php", 4),
        ("Box#has_key?", "a/box.rb", 4),
        ("reply.send", "a/reply.js", 2),
        ("kRequest", "a/symbols.js", 2),
        (
            "Error: x\n  at f (/app/node_modules/b/a/request.js:1:5)\n  at g (/app/a/reply.js:2:1)",
            "a/reply.js",
            2,
        ),
        ("Error: x\n\tat O.f(Outer.java:1)\nCaused by: Error\n\tat C.g(Cause.java:1)", "a/Cause.java", 1),
    ],
)
def test_each_languages_own_notation_is_read(tree, model, query, path, line):
    first = Repository(tree(NOTATIONS), model).search(query)[0]
    assert first.path == path and first.start_line <= line <= first.end_line


def test_a_macro_before_override_declares_nothing(tree, model):
    assert "override" not in [
        symbol.name for symbol in Repository(tree(NOTATIONS), model).outline("a/pool.h")
    ]


def test_a_flag_can_be_the_query(repository, run):
    assert run("riido", "code", "-n", "1", "--", "--dry-run", cwd=repository.root).stdout.startswith(
        "bin/sync.sh"
    )


def test_unknown_words_never_empty_an_answer_and_alone_find_nothing(repository):
    assert repository.search("xyzzy plugh frobnitz quuxly ledger wibble zorkmid")[0].path == "lib/ledger.ml"
    assert repository.search("the xyzzy of plugh") == []


@pytest.mark.parametrize(
    ("filters", "paths"),
    [
        ({"paths": ["src/**", "!**/legacy/**"]}, {"src/app/upload.py", "src/app/limits.py"}),
        ({"paths": ["!legacy", "./src/"]}, {"src/app/upload.py", "src/app/limits.py"}),
        ({"paths": "*.{md,tsx}"}, {"docs/uploads.md", "app/[id]/page.tsx"}),
        ({"paths": ["app/[id]"]}, {"app/[id]/page.tsx"}),
        ({"paths": ["absent"]}, set()),
        ({"languages": ["TypeScript", "markdown"]}, {"docs/uploads.md", "app/[id]/page.tsx"}),
        ({"content": "tests"}, {"tests/test_upload.py"}),
        ({"content": "docs"}, {"docs/uploads.md"}),
        ({"content": "code", "paths": ["*upload*"]}, {"src/app/upload.py", "src/legacy/upload.py"}),
    ],
)
def test_filters(repository, filters, paths):
    assert {match.path for match in repository.search("upload a file", **filters)} == paths
    for exact in ("Uploader", "upload.py:2", "the upload has already finished"):
        assert {match.path for match in repository.search(exact, **filters)} <= paths
    assert {match.path for match in repository.similar("src/app/upload.py", 10, **filters)} <= paths


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"content": "test"}, "code, tests, docs"),
        ({"languages": ["klingon"]}, "no language 'klingon'"),
        ({"paths": 3}, "list of strings"),
        ({"paths": [""]}, "list of strings"),
        ({"paths": ["{a,b}" * 30]}, "cannot use"),
    ],
)
def test_a_bad_filter_is_refused(repository, filters, message):
    with pytest.raises(runtime.InputError, match=message):
        repository.search("upload", **filters)


def test_the_command_takes_the_filters(repository, run):
    flags = ["--path", "src", "--path", "!app", "--language", "python", "--content", "code", "--json"]
    [match] = json.loads(run("riido", "code", "upload", repository.root, *flags).stdout)
    assert (match["path"], match["name"]) == ("src/legacy/upload.py", "upload")


def test_an_outline_lists_what_a_file_declares(repository):
    assert repository.outline("src/app/upload.py") == [
        ("LIMIT", "constant", "", 3, 3),
        ("Uploader", "type", "", 6, 15),
        ("upload", "function", "Uploader", 9, 12),
        ("cancel", "function", "Uploader", 14, 15),
    ]
    assert [one.name for one in repository.outline(Path(repository.root, "docs/uploads.md"))] == [
        "Uploads",
        "Limits",
    ]


def test_similar_code_leaves_out_its_origin(repository):
    matches = repository.similar("src/legacy/upload.py", 2)
    assert matches[0].name == "upload" and "src/legacy/upload.py" not in {match.path for match in matches}


def test_a_model_without_file_coefficients_still_ranks_files(repository, model):
    older = {key: value for key, value in model.to_map().items() if key not in SETS}
    for other in (from_bytes(container.pack("ranker", model.feature_version, older, level=-5)), "labels-32k"):
        assert (
            Repository(repository.root, other).search("tests for uploading")[0].path == "tests/test_upload.py"
        )


def test_any_query_gives_passages_as_the_files_hold_them(repository):
    draw, pieces = (
        random.Random(0),
        [*"\"'`:./\\\n ()#\0é\ud800", "upload", "tree.go", "::", "7", "LIMIT", "tests"],
    )
    for _ in range(300):
        query = "".join(draw.choices(pieces, k=draw.randrange(1, 9)))
        for match in repository.search(query) if query.strip() else ():
            lines = FILES[match.path].split("\n")[match.start_line - 1 : match.end_line]
            assert match.text in "\n".join(lines)


@pytest.mark.parametrize(
    "query", ["업로드를 취소하는 코드", "アップロードをキャンセルする", "отменить загрузку"]
)
def test_a_question_in_another_language_finds_english_code(repository, model, query):
    assert repository.search(query)[0].path.endswith("upload.py")
    assert Repository(repository.root, model, lexicon=None).search(query) == []


def test_the_features_of_files_are_as_a_plain_count_gives_them(tree, model):
    draw, names = random.Random(3), [f"{animal}x" for animal in ("ant", "bee", "cat", "dog", "elk", "fox")]
    texts = {name: draw.choices([*names[:4], "gnu", "wildYak"], k=draw.randrange(3, 30)) for name in names}
    repository = Repository(tree({f"{name}.ml": " ".join(words) for name, words in texts.items()}), model)

    def column(query, feature):
        tree, ranking = repository.measure(query)
        paths, rows = map(tree.path, ranking.files), ranking.file_rows
        return dict(
            zip(
                [path[:-3] for path in paths],
                rows[FILE_FEATURES.index(feature) :: len(FILE_FEATURES)],
                strict=True,
            )
        )

    # A file's name is indexed with its one passage, and on its card.
    sizes = {name: len(words) + words.count("wildYak") + 2 for name, words in texts.items()}
    norms = {
        name: 2 * (0.25 + 0.75 * size * len(sizes) / sum(sizes.values())) for name, size in sizes.items()
    }
    bm25 = {name: words.count("gnu") / (words.count("gnu") + norms[name]) for name, words in texts.items()}
    assert len(column("gnu", "bm25")) >= sum(map(bool, bm25.values())) > 2
    for name, found in column("gnu", "bm25").items():
        assert found == pytest.approx(bm25[name] / max(bm25.values()), abs=1e-5)
        assert column("gnu", "size")[name] == pytest.approx(math.log(1 + sizes[name]) / 5)
        mentions = sum(name in words for words in texts.values())
        assert column("gnu", "mentioned")[name] == pytest.approx(math.log(1 + mentions) / math.log(8))
    holders = [name for name, words in texts.items() if "wildYak" in words]
    found = {name: value for name, value in column("wild_yak gnu", "holds_identifier").items() if value}
    assert found == pytest.approx(dict.fromkeys(holders, len(holders) ** -0.25))
