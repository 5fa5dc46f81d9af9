"""Each example, run as its docstring says. `make web-test` drives the palette's page in a browser."""

import json
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def output_of(script, *arguments):
    line = [sys.executable, EXAMPLES / script, *arguments]
    return subprocess.run(line, capture_output=True, text=True, check=True, timeout=120).stdout.splitlines()


@contextmanager
def serving(*arguments, **options):
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.PIPE, text=True, **options
    ) as server:
        try:
            yield server
        finally:
            server.terminate()


def get(port, path, token=""):
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
    with connection.getresponse() as response:
        return response.status, response.read()


def test_the_agent_reads_only_the_pages_that_it_needs():
    assert output_of("agent_pages.py", EXAMPLES / "request.json", "tomllib")[1:] == ["found app/config.py:12"]
    *pages, verdict = output_of("agent_pages.py", EXAMPLES / "request.json", "no such text")
    read = [key for page in pages for key in page.split(": ")[1].split(", ")]
    documents = json.loads((EXAMPLES / "request.json").read_bytes())["documents"]
    assert sorted(read) == sorted(document["id"] for document in documents)
    assert verdict == "not in the catalog"


def test_a_log_completes_queries_and_orders_a_menu(run, tmp_path):
    run("riido-train", "keygen")
    run(
        "riido-train",
        "ngram",
        "--log",
        "--no-users",
        EXAMPLES / "search_log.csv",
        "-o",
        tmp_path / "queries.riido",
    )
    assert output_of("complete_queries.py", tmp_path / "queries.riido", "pr") == [
        "Searches: pricing plans, projects, profile",
        "Menu: Pricing plans, Projects, Profile",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="Gunicorn needs fork")
def test_the_back_end_shows_each_user_only_their_pages(run, tmp_path):
    shutil.copytree(EXAMPLES / "menu", tmp_path, dirs_exist_ok=True)
    run("riido-train", "keygen", "-o", "team.key", cwd=tmp_path)
    training = "encoder searches.csv --budget 32768 --key team.key -o menu.riido"
    assert run("riido-train", *training.split(), cwd=tmp_path).returncode == 0

    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, descriptor = listener.getsockname()[1], listener.fileno()
        gunicorn = (
            f"-m gunicorn app:application --workers 2 --preload --no-control-socket --bind fd://{descriptor}"
        )
        with serving(*gunicorn.split(), cwd=tmp_path, pass_fds=[descriptor]):

            def found(query, token):
                return [hit["id"] for hit in json.loads(get(port, f"/?q={quote(query)}", token)[1])]

            assert found("add a teammate", "demo-admin")[0] == found("membrs", "demo-admin")[0] == "Members"
            assert "Members" not in found("add a teammate", "demo-guest") + found("members", "demo-guest")
            assert found("securty", "demo-guest")[0] == "Security"
            assert get(port, "/?q=profile", "wrong") == (401, b"")

            with closing(sqlite3.connect(tmp_path / "pages.db")) as database, database:
                database.execute("INSERT INTO pages VALUES ('Audit log', 'everyone')")
                database.execute("UPDATE pages SET role = 'admin' WHERE label = 'Security'")
                database.execute("DELETE FROM pages WHERE label = 'Billing'")
            for _ in range(6):  # whichever worker answers
                assert found("audit", "demo-guest")[0] == "Audit log"
                assert "Security" not in found("security", "demo-guest")
                assert "Billing" not in found("billing", "demo-admin")
