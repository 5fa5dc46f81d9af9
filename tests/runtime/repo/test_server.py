import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from runtime import Repository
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
                "snippet": "1: def giraffe():\n2: pass",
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
