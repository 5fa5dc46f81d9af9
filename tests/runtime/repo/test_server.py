import asyncio
import os
import subprocess
import sys
import time

import pytest
from mcp import Client, StdioServerParameters

from runtime import Repository
from runtime.repo import server
from runtime.repo.server import build_server

FILES = {f"m{number}.py": f"def retry_request(send):\n    return send({number})\n" for number in range(5)}


def test_a_real_client_reads_pages_over_stdio_and_sees_edits(tree):
    root = tree(FILES)
    command = ["-m", "runtime.cli.main", "mcp", str(root)]

    async def converse():
        async with Client(
            StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
        ) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            assert [tool.name for tool in (await client.list_tools()).tools] == [
                "search",
                "references",
                "similar_code",
                "outline",
            ]
            assert "outline" in client.instructions
            pages = [await call("search", query="retry", page=page, page_size=2) for page in (1, 2, 3)]
            assert [page["next_page"] for page in pages] == [2, 3, None]
            assert sorted(result["path"] for page in pages for result in page["results"]) == list(FILES)

            similar = await call("similar_code", path="./m0.py", line=2)
            assert sorted(result["path"] for result in similar["results"]) == list(FILES)[1:]

            narrowed = await call("search", query="retry", paths=["m[12].py", "!m2.py"], content="code")
            assert [result["path"] for result in narrowed["results"]] == ["m1.py"]
            assert "filters" in (await call("search", query="retry", paths="absent"))["note"]
            assert await call("outline", path="m0.py") == {
                "symbols": ["1-2 function retry_request"],
                "next_page": None,
            }

            tree({"new.py": "def giraffe():\n    pass"})
            assert (await call("search", query="giraffe"))["results"][0] == {
                "path": "new.py",
                "start_line": 1,
                "end_line": 2,
                "name": "giraffe",
                "container": "",
                "exact": True,
                "snippet": "1: def giraffe():\n2:     pass",
            }

    asyncio.run(converse())


def test_refusals_reach_the_client_and_nothing_outside_is_read(tree, tmp_path):
    outside = tmp_path / "outside.py"
    outside.write_text(FILES["m0.py"])
    root = tree({**FILES, ".env": "retry=1", ".gitignore": "m4.py"})
    (root / "link.py").symlink_to(outside)

    async def converse():
        async with Client(build_server(Repository(root))) as client:

            async def refusal(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error
                return result.content[0].text

            for path in ["../outside.py", str(outside), "link.py", ".env", "m4.py", "", "\0"]:
                assert "not a searched file" in await refusal("similar_code", path=path, line=1)
            assert "no code on line 9" in await refusal("similar_code", path="m0.py", line=9)
            assert "not a searched file" in await refusal("outline", path=".env")
            assert "no argument 'path'; it takes query, paths" in await refusal("search", query="a", path="b")
            assert "no language" in await refusal("search", query="retry", languages=["klingon"])
            assert "blank" in await refusal("search", query="")
            assert "page" in await refusal("search", query="retry", page=0)

    asyncio.run(converse())


@pytest.fixture
def ask():
    """Calls a tool of a server of these folders, in this process."""

    def call(roots, tool, progress=None, **arguments):
        async def converse():
            async with Client(build_server(*map(Repository, roots))) as client:
                return await client.call_tool(tool, arguments, progress_callback=progress)

        return asyncio.run(converse())

    return call


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return root


def git(root, *words):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *identity, *map(str, words)], cwd=root, check=True, capture_output=True)


def test_references_come_with_their_total_by_file_and_in_pages(tree, ask):
    root = tree({"a.py": "def ping():\n    pass\n", "b.py": "def go():\n" + "    ping()\n" * 4})
    first, second = (ask([root], "references", name="ping", page=page, page_size=3) for page in (1, 2))
    assert first.content[0].text.split("\n") == [
        "5 lines in 2 files.",
        "a.py",
        "1 definition: def ping():",
        "b.py",
        "2 call in go: ping()",
        "3 call in the same: ping()",
        "More on page 2.",
    ]
    assert (second.structured_content["total"], second.structured_content["next_page"]) == (5, None)
    assert second.structured_content["files"] == [
        {"path": "b.py", "lines": ["4 call in go: ping()", "5 call in the same: ping()"]}
    ]


def test_a_reference_does_not_repeat_the_class_above_it(tree, ask):
    method = "    def {}(self):\n        ping()\n"
    root = tree({"a.py": f"class A:\n{method.format('f')}{method.format('g')}class B:\n{method.format('f')}"})
    [file] = ask([root], "references", name="ping").structured_content["files"]
    assert file["lines"] == ["3 call in A.f: ping()", "5 call in .g: ping()", "8 call in B.f: ping()"]


def test_references_may_show_the_lines_around_them_once(tree, ask):
    root = tree({"a.txt": "ping\nb\nping\nd\ne\nf\nping\n"})
    [file] = ask([root], "references", name="ping", context=1).structured_content["files"]
    assert file["lines"] == ["1 text: ping", "2: b", "3 text: ping", "4: d", "6: f", "7 text: ping"]


def test_an_answer_says_when_nothing_holds_a_name_and_what_was_not_searched(tree, ask):
    root = tree(FILES | {"dump.json": "[" + "1, " * 400_000 + "1]"})
    near = ask([root], "search", query="retry_requst").structured_content
    assert "No searched file holds retry_requst" in near["note"] and "dump.json" in near["note"]
    assert (near["results"][0]["name"], near["results"][0]["exact"]) == ("retry_request", False)
    assert "note" not in ask([root], "search", query="retry_request").structured_content
    assert "dump.json" in ask([root], "references", name="send").content[0].text
    assert "dump.json" not in ask([root], "references", name="send", content="code").content[0].text
    assert "dump.json (it is too large" in ask([root], "outline").structured_content["map"]


@pytest.mark.parametrize("tokens", [200, 1000])
def test_a_budget_is_filled_with_whole_passages_and_its_pages_lose_none(tree, ask, tokens):
    method = "\tdef pay(self):\n" + "\t\tself.ledger.post(amount)\n" * 8
    root = tree({f"m{number}.py": f"class Till{number}:\n{method}" for number in range(12)})
    results, page = [], 1
    while page:
        answer = ask([root], "search", query='"ledger.post"', tokens=tokens, page=page)
        page = answer.structured_content["next_page"]
        assert (0.4 if page else 0) * tokens < len(answer.content[0].text) / 4 <= tokens
        assert answer.structured_content["results"][0]["text"] == method.rstrip()
        results += answer.structured_content["results"]
    assert sorted(one["container"] for one in results) == sorted(f"Till{number}" for number in range(12))


def test_a_long_function_is_whole_if_the_budget_allows(tree, ask):
    source = "def settle(book):\n" + "".join(f"    book.post({number})\n" for number in range(150))
    root = tree({"a.py": source})
    [whole] = ask([root], "search", query="settle", tokens=2000).structured_content["results"]
    assert (whole["end_line"], whole["text"]) == (151, source.rstrip())
    assert (
        ask([root], "search", query="settle", tokens=300).structured_content["results"][0]["end_line"] == 40
    )


def test_a_call_may_name_a_served_folder_a_work_tree_or_a_package_and_nothing_else(tmp_path, ask):
    def marked(name):
        return f"def marker():\n    return '{name}'\n"

    packages = ["node_modules/@ui/kit", "node_modules/left-pad", ".venv/lib/python3.11/site-packages/py_yaml"]
    files = {f"{folder}/a.py": marked(folder) for folder in [".", "private", *packages]}
    shop = write(tmp_path / "shop", files | {".gitignore": "private\nnode_modules\n.venv\n"})
    api, outside = (write(tmp_path / name, {"a.py": marked(name)}) for name in ("api", "outside"))
    git(shop, "init")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Start")
    git(shop, "worktree", "add", tmp_path / "branch")
    write(tmp_path / "branch", {"a.py": marked("branch")})
    (shop / "node_modules/linked").symlink_to(outside)
    # Git lists this as a work tree, although the folder is none.
    forged = {"gitdir": f"{outside}/.git\n", "HEAD": "ref: refs/heads/other\n", "commondir": "../..\n"}
    write(shop / ".git/worktrees/forged", forged)

    def answer(folder):
        return ask([shop, api], "search", query="marker", folder=folder).content[0].text

    served = {"api": "api", str(api): "api", "../branch": "branch", str(tmp_path / "branch"): "branch"}
    served |= dict(zip(["@ui/kit", "node_modules/left-pad", "Py-YAML"], packages, strict=True))
    for folder, name in served.items():
        assert f"'{name}'" in answer(folder) and "work tree" not in answer(folder)
    assert "'.'" in answer(None) and "for another work tree, pass folder" in answer(None)
    refused = [str(outside), "..", "/", "private", ".git", ".venv", "node_modules", "node_modules/@ui", "\0"]
    for folder in [*refused, "linked", "node_modules/linked", "node_modules/left-pad/../../private"]:
        assert "is not served" in answer(folder)


def test_a_slow_first_index_reports_progress(tree, ask, monkeypatch):
    steps, search = [], Repository.search

    async def progress(done, total, message):
        steps.append(done)

    def slow_search(*arguments, **options):
        deadline = time.monotonic() + 30
        while len(steps) < 3 and time.monotonic() < deadline:
            time.sleep(0.01)
        return search(*arguments, **options)

    monkeypatch.setattr(server, "PROGRESS_SECONDS", 0.01)
    monkeypatch.setattr(Repository, "search", slow_search)
    assert ask([tree(FILES)], "search", progress, query="retry").structured_content["results"]
    assert len(steps) >= 3 and steps == sorted(set(steps))
