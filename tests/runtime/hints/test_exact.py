"""A name gives its definition, and a message the text that holds it, whatever else mentions them more."""

import functools
import random

import pytest

import runtime
from runtime import HintIndex
from runtime.hints import model_search
from runtime.search.query import ParsedQuery

load = functools.cache(runtime.load)
FILLER = "\n".join(f"    step_{number}(value)" for number in range(60))
DEFINITIONS = [
    ("MAX_RETRIES", "import os\n\nTIMEOUT = 3\nMAX_RETRIES = 5"),
    ("MAX_RETRIES", "#include <a.h>\n#define MAX_RETRIES 5"),
    ("MAX_RETRIES", "class Limits {\n  private static final int MAX_RETRIES = 5;\n}"),
    ("MAX_RETRIES", "use std::io;\npub const MAX_RETRIES: usize = 5;"),
    ("MaxRetries", "const (\n\tTimeout = 3\n\tMaxRetries = 5\n)"),
    ("RetryPolicy", "def other(): pass\n\nclass RetryPolicy(Base):"),
    ("RetryPolicy", "func other() {}\n\ntype RetryPolicy int"),
    ("RetryPolicy", "void other() {}\nstruct RetryPolicy {"),
    ("RetryPolicy", "module Net\n  class RetryPolicy < Base"),
    ("retryLater", "class Client {\n  open() {}\n  async retryLater(job: Job): Promise<void> {"),
    ("retryLater", "function other() {}\nexport const retryLater = async (job) => {"),
    ("retry_later", "class Client:\n    def open(self): pass\n    def retry_later(self):"),
    ("retry_later", "local function other() end\nfunction M.retry_later(job)"),
]


def first(query, documents, **options):
    index = HintIndex(documents, load("code"))
    hits = index.search(query, **options)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert index.search_many([query], **options) == [hits]
    if not options:
        explanation = index.explain(query, hits[0].id)
        assert explanation.score == pytest.approx(hits[0].score) == sum(explanation.parts.values())
        assert index.rank(query)[0] == index.search(query, 1)[0].id == hits[0].id
    return hits[0].id


@pytest.mark.parametrize(("name", "definition"), DEFINITIONS)
def test_a_name_gives_its_definition(name, definition):
    uses = [
        f"use({name}, {name})",
        f"if (a == {name}) {{ {name} }}",
        f"// class {name} does",
        f"x = new {name}()",
    ]
    documents = {f"use{number}": uses[number % 4] for number in range(120)} | {
        "it": f"{definition}\n{FILLER}"
    }
    assert first(name, documents) == first(f"`{name}`", documents) == "it"
    assert first(name, documents, allow=["use1"]) == "use1"


@pytest.mark.parametrize("query", ["Pool.close", "Pool::close", "Pool#close", "db.Pool.close()"])
@pytest.mark.parametrize(
    "method",
    [
        "class {}:\n    def open(self): pass\n    def close(self):",
        "func (p *{}) close() {{",
        "void {}::close() {{",
    ],
)
def test_a_qualified_name_gives_its_own_method(query, method):
    documents = {owner: method.format(owner) + " pool Pool close" for owner in ("File", "Socket")}
    documents |= {"call": "pool = Pool(); Pool.close(pool)", "it": f"{method.format('Pool')}\n{FILLER}"}
    assert first(query, documents) == "it"


@pytest.mark.parametrize(
    "query",
    [
        "could not open the config file",
        '"open the"',
        "OSError: could not open the config file shop.toml: permission denied",
        'why do I get "not open the config" at start',
    ],
)
def test_a_message_gives_the_text_that_holds_it(query):
    documents = {f"near{number}": "def open_config_file(): could(not_, the)" for number in range(120)}
    documents["it"] = (
        f'def start():\n{FILLER}\n    raise OSError(f"could not open the config file {{path}}: {{why}}")'
    )
    assert first(query, documents) == "it"


def test_a_few_words_that_only_happen_to_stand_in_a_comment_are_not_exact():
    documents = {"it": "def read_config_file(path): ...", "comment": f"{FILLER} # then read config file"}
    assert first("read config file", documents) == "it"


def test_the_shortcut_for_plain_questions_changes_no_result(monkeypatch):
    draw, words = random.Random(0), "open the file a send mail Cannot read port 2 Konto passwort".split()  # noqa: SIM905
    phrases = [draw.choices(words, k=draw.randint(3, 9)) for _ in range(150)]
    texts = [
        draw.choice([f'log("{" ".join(phrase)}: %s")', f"# {' '.join(phrase)}", f"def x{number}(): pass"])
        if number % 4
        else f"def {'_'.join(word for word in phrase if word not in ('a', 'the'))}(): pass"
        for number, phrase in enumerate(phrases)
    ]
    index = HintIndex({str(number): text for number, text in enumerate(texts)}, load("code"))
    queries = [" ".join(phrase + draw.choices(words, k=extra)) for phrase in phrases for extra in (0, 2)]
    queries += [" ".join(draw.choices(words, k=5)) + draw.choice(["", "?"]) for _ in range(100)]
    verdicts, is_plain = [], model_search.is_plain_question
    monkeypatch.setattr(
        model_search, "is_plain_question", lambda *asked: verdicts.append(is_plain(*asked)) or verdicts[-1]
    )
    found = index.search_many(queries)
    assert 50 < sum(verdicts) < len(queries) - 50
    monkeypatch.setattr(model_search, "is_plain_question", lambda *asked: False)
    assert index.search_many(queries) == found


@pytest.mark.parametrize("query", ["\ufeffsend_mail", '\ufeff"send_mail"', "send_mail\u200b\n"])
def test_invisible_marks_around_a_query_change_nothing(query):
    assert ParsedQuery(query, None).bare == "send_mail"


def test_a_traceback_with_a_long_message_is_no_report():
    trace = 'Traceback (most recent call last):\n  File "a.py", line 3, in f\nshop.models.DoesNotExist: '
    assert not ParsedQuery(trace + "no such thing " * 10, None).is_report


@pytest.mark.parametrize("mark", ["?.", ">=", "=> {"])
def test_quoted_punctuation_gives_the_text_that_holds_it(mark):
    documents = {"other": "if (a > b) { return a.b }", "it": f"check(a {mark} b)", "hidden": f"a {mark} c"}
    assert first(f'"{mark}"', documents, allow=["other", "it"]) == "it"
