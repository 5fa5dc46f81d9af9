"""What the lexicon costs English, and what a query in another language costs beside an English one."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import runtime
from bench import inputs
from bench.common import ALL_CORES, each, print_race, race
from trainer.recipes.files import json_lines

QUESTIONS = {
    "English": "how a configuration file is read and its errors are reported",
    "Korean": "설정 파일을 읽고 오류를 보고하는 방법",
    "Japanese": "設定ファイルを読み込んでエラーを報告する方法",
    "Chinese": "如何读取配置文件并报告错误",
    "German": "wie eine Konfigurationsdatei gelesen wird und Fehler gemeldet werden",
    "Russian": "как читается файл настроек и сообщается об ошибках",
}
WITHOUT = "English, lexicon=None"


def test_labels(data):
    commands, queries = (
        json_lines(data / "labels/palette" / name) for name in ("commands.jsonl", "queries.jsonl")
    )

    def searching(language, **options):
        index = runtime.LabelIndex([row[language] for row in commands], **options)
        typed = [row["query"] for row in queries if row["language"] == language]
        return each(index.search, (typed * 10)[:1000])

    runners = {WITHOUT: searching("en", lexicon=None)} | {
        name: searching(name) for name in ("en", "ko", "ja")
    }
    print_race("palette, µs a query", race(runners), 1e3)


def test_hints():
    documents = {str(number): text for number, text in enumerate(inputs.functions(5000))}
    builders = {
        WITHOUT: partial(runtime.HintIndex, documents, lexicon=None),
        "English": partial(runtime.HintIndex, documents),
    }
    print_race("indexing 5,000 functions, ms", race(builders), 1e3)
    without, index = (build() for build in builders.values())
    runners = {WITHOUT: each(without.search, [QUESTIONS["English"]] * 100)}
    runners |= {name: each(index.search, [question] * 100) for name, question in QUESTIONS.items()}
    print_race("5,000 functions, µs a query", race(runners), 1e4)


def test_start_up():
    request = json.loads((Path(__file__).parents[1] / "examples/request.json").read_bytes())
    command = [Path(sys.executable).with_name("riido-hints"), "--model", "code"]
    start = partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)
    runners = {
        name: partial(start, input=json.dumps(request | {"query": question}).encode())
        for name, question in QUESTIONS.items()
    }
    print_race("riido-hints --model code, ms", race(runners, 15, cores=ALL_CORES), 1e3)
