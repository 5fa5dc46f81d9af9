"""`riido-hints` against the Go tool's recorded answers."""

import io
import json
from pathlib import Path

import pytest

from runtime.cli.hints import main

FOLDER = Path(__file__).parents[2] / "cases" / "protocol"
CASES = {case["name"]: case for case in map(json.loads, (FOLDER / "cases.jsonl").read_bytes().splitlines())}


@pytest.fixture
def answer(monkeypatch, capsys):
    def run_case(case):
        arguments, stdin = case["args"], case["stdin"]
        for recorded, earlier in case.get("cursors_from", {}).items():
            cursor = run_case(CASES[earlier])[1][0]["page"]["next_cursor"]
            arguments = [argument.replace(recorded, cursor) for argument in arguments]
            stdin = stdin.replace(recorded, cursor)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = main(arguments)
        output = capsys.readouterr()
        assert bool(output.err) == bool(status)
        assert status != 1 or output.err.count("\n") == 1
        return status, responses(output.out)

    monkeypatch.chdir(FOLDER)
    return run_case


def responses(output):
    found = []
    while output := output.lstrip():
        response, end = json.JSONDecoder().raw_decode(output)
        found.append(response)
        output = output[end:]
    return found


def comparable(value, key=None):
    """Key order counts, scores are close, and opaque values are only present."""
    if isinstance(value, dict):
        return [(name, comparable(item, name)) for name, item in value.items()]
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if key in ("next_cursor", "ranking_sha256"):
        return type(value)
    return float(f"{value:.9g}") if key == "bm25_score" else value


@pytest.mark.parametrize("name", CASES)
def test_recorded_answer(name, answer):
    status, found = answer(CASES[name])
    assert status == CASES[name]["exit"]
    assert comparable(found) == comparable(responses(CASES[name]["stdout"]))
