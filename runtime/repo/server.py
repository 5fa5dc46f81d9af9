"""A Model Context Protocol server that searches one repository."""

import functools
from collections.abc import Callable
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

import runtime
from formats.errors import RiidoError
from runtime.repo.searching import Match, Repository
from runtime.repo.snippets import snippet

PageNumber = Annotated[int, Field(ge=1, description="Which page of results, from 1.")]
PageSize = Annotated[int, Field(ge=1, le=50, description="Results on a page.")]


class Result(BaseModel):
    path: str
    start_line: int
    end_line: int
    snippet: str = Field(description="The most telling lines, each after its number.")


class Page(BaseModel):
    results: list[Result]
    next_page: int | None = Field(description="The page to ask for next, or null after the last.")


def build_server(repository: Repository) -> MCPServer:
    server = MCPServer("riido", version=runtime.__version__, log_level="WARNING")
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))

    @tool
    def search(query: str, page: PageNumber = 1, page_size: PageSize = 10) -> Page:
        """Find code in this repository by what it does or by name, such as "where are retries handled"."""
        return _page(functools.partial(repository.search, query), query, page, page_size)

    @tool
    def similar_code(path: str, line: int, page: PageNumber = 1, page_size: PageSize = 10) -> Page:
        """Find code like the function that holds this line. The path is relative to the repository."""
        return _page(functools.partial(repository.similar, path, line), "", page, page_size)

    return server


def _page(find: Callable[[int], list[Match]], query: str, page: int, size: int) -> Page:
    try:
        matches = find(page * size + 1)
    except RiidoError as error:
        # The SDK withholds the message of any other exception.
        raise ToolError(str(error)) from None
    results = [_result(match, query) for match in matches[(page - 1) * size : page * size]]
    return Page(results=results, next_page=page + 1 if len(matches) > page * size else None)


def _result(match: Match, query: str) -> Result:
    lines = "\n".join(f"{line.number}: {line.text.strip()}" for line in snippet(match, query))
    # JSON cannot carry the bytes of a file name that is not UTF-8.
    path = match.path.encode(errors="backslashreplace").decode()
    return Result(path=path, start_line=match.start_line, end_line=match.end_line, snippet=lines)
