"""Where `riido-hints` goes beyond the Go tool."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime
from runtime.protocol.request import FollowUp, Request

REQUEST = json.loads((Path(__file__).parents[3] / "examples" / "request.json").read_text())
DOCUMENTS = {document["id"]: document["text"] for document in REQUEST["documents"]}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*REQUEST, "id", "TEXT", "hints", "cursor", "limit"]), inner)
    ),
    max_leaves=6,
)


def ids(response):
    return [candidate["candidate_id"] for candidate in response["candidates"]]


def test_a_bundled_model_orders_as_the_index_does(run):
    response = json.loads(run("riido-hints", "--model", "code", stdin="\ufeff" + json.dumps(REQUEST)).stdout)
    scores = [candidate["score"] for candidate in response["candidates"]]
    assert (response["policy"], response["model_sha256"]) == ("model_complete", runtime.load("code").digest)
    assert ids(response) == runtime.HintIndex(DOCUMENTS).rank(REQUEST["query"])
    assert ids(response)[0] == "app/config.py:12" and scores == sorted(scores, reverse=True)


def test_interleave_takes_turns_with_bm25(run):
    response = json.loads(
        run("riido-hints", "--model=code", "--interleave", stdin=json.dumps(REQUEST)).stdout
    )
    first = runtime.HintIndex(DOCUMENTS).rank(REQUEST["query"])[0]
    second = next(key for key in runtime.HintIndex(DOCUMENTS, None).rank(REQUEST["query"]) if key != first)
    assert response["policy"] == "model_bm25_interleave" and ids(response)[:2] == [first, second]


@pytest.mark.parametrize(
    "line",
    [
        '{"query": ""}',
        '{"query": " "}',
        json.dumps({"query": "a" * 9000}),
        json.dumps({"query": "a" * 200_000}),
        json.dumps({"query": "a" * (65_536 - 13)}),
        '{"query": "a", "limit": 0}',
        '{"cursor": "stale"}',
        '{"query": null}',
        "not JSON",
    ],
    ids=range(9),
)
def test_a_session_answers_a_bad_line_with_an_error_and_goes_on(run, line):
    lines = "\n".join([json.dumps(REQUEST), line, '{"query": "debounce"}'])
    result = run("riido-hints", "--session", "--limit", 1, stdin=lines)
    _, refusal, answer = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 0 and refusal["status"] == "error" and refusal["error"]
    assert ids(answer) == ["web/input.js:15"]


def test_a_session_takes_new_queries_and_their_earlier_cursors():
    line = [sys.executable, "-m", "runtime.cli.hints", "--session", "--limit", "2"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as session:

        def ask(message):
            print("\r\n" + json.dumps(message), file=session.stdin, flush=True)
            return json.loads(session.stdout.readline())

        first = ask(REQUEST)
        assert ids(ask({"query": "debounce", "limit": 1})) == ["web/input.js:15"]
        second = ask({"cursor": first["page"]["next_cursor"]})
    assert session.returncode == 0
    assert ids(first) + ids(second) == runtime.HintIndex(DOCUMENTS, None).rank(REQUEST["query"])[:4]


def test_catalogs_beyond_the_go_limits_are_ranked(run):
    documents = [{"id": f"{number:01024}", "text": "moreText " * 50} for number in range(5000)]
    request = json.dumps(REQUEST | {"documents": documents})
    response = json.loads(run("riido-hints", "--identifier-hints", "--limit", 5000, stdin=request).stdout)
    assert (response["policy"], len(ids(response))) == ("identifier_bm25_baseline_first", 5000)


@pytest.mark.parametrize(("flag", "status"), [("--help", 0), ("-h", 0), ("--version", 0), ("stray", 2)])
def test_help_goes_to_standard_output(run, flag, status):
    result = run("riido-hints", flag)
    assert result.returncode == status and "riido-hints" in (result.stderr if status else result.stdout)


def test_an_untrusted_model_is_refused(run, tmp_path):
    path = tmp_path / "copy.riido"
    path.write_bytes((Path(runtime.__file__).parent / "models" / "code.riido").read_bytes())
    refused = run("riido-hints", "--model", path, stdin=json.dumps(REQUEST))
    assert (refused.returncode, refused.stdout) == (1, "") and "no signature" in refused.stderr
    pin = runtime.load("code").digest.upper()
    assert run("riido-hints", "--model", path, "--sha256", pin, stdin=json.dumps(REQUEST)).returncode == 0


@given(JSON, st.sampled_from([*REQUEST, "hints"]))
def test_any_json_is_understood_or_refused(value, field):
    for parser, message in ((Request, value), (Request, REQUEST | {field: value}), (FollowUp, value)):
        try:
            parsed = parser(json.dumps(message).encode())
        except runtime.InputError as refusal:
            assert "\n" not in str(refusal)
        else:
            assert parsed.query or parsed.cursor


def test_closed_streams_count_as_empty():
    line = ["sh", "-c", '"$0" -m runtime.cli.hints <&- >&-', sys.executable]
    result = subprocess.run(line, capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.startswith("riido-hints: the request is empty")
