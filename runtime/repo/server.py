"""A Model Context Protocol server that searches one repository."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations
from pydantic import BaseModel, Field

import runtime
from formats.errors import RiidoError, brief
from runtime.repo.entries import Match
from runtime.repo.repository import Repository
from runtime.repo.snippets import snippet
from runtime.search.query import ParsedQuery

INSTRUCTIONS = """Searches the files of {root} as they are now, your own edits included.
Use `search` before grep or opening files. It takes a question about what code does, a name or Class.method
(which gives the definition), an error message, a file name or path:line, or a pasted issue or stack trace.
Put text in double quotes to find it word for word. To list every use of a name, use grep.
Use `outline` to see what a file declares, and then read only the lines that you need."""
OUTLINE_PAGE = 200

PageNumber = Annotated[int, Field(ge=1, description="Which page of results, from 1.")]
PageSize = Annotated[int, Field(ge=1, le=50, description="Results on a page.")]
FilePath = Annotated[str, Field(description="A file, relative to the repository.")]
Paths = Annotated[
    list[str] | str | None, Field(description='Folders or globs, such as ["src", "!**/legacy/**"].')
]
Languages = Annotated[list[str] | str | None, Field(description='Such as ["go", "typescript"].')]
Content = Annotated[Literal["code", "tests", "docs"] | None, Field(description="Only files of this kind.")]

Answer = TypeVar("Answer")


class Result(BaseModel):
    path: str
    start_line: int
    end_line: int
    snippet: str = Field(description="The most telling lines, each after its number.")


class Page(BaseModel):
    results: list[Result]
    next_page: int | None = Field(description="The page to ask for next, or null after the last.")


class FilteredOut(Page):
    note: str = "Nothing matches within these filters. Paths are relative to the repository, and case counts."


class Outline(BaseModel):
    symbols: list[str] = Field(description="Each as its lines, kind and name: `5-9 function Client.retry`.")
    next_page: int | None = Field(description="The page to ask for next, or null after the last.")


class _StrictServer(MCPServer):
    """The SDK drops an argument that it does not know, so a mistyped filter would seem to have worked."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := [key for key in arguments if key not in known]):
                raise ToolError(f"{name} has no argument {brief(unknown[0])}; it takes {', '.join(known)}")
        return await super().call_tool(name, arguments, context)


def build_server(repository: Repository) -> MCPServer:
    instructions = INSTRUCTIONS.format(root=_as_json_text(repository.root))
    server = _StrictServer(
        "riido", instructions=instructions, version=runtime.__version__, log_level="WARNING"
    )
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))

    @tool
    def search(
        query: str,
        paths: Paths = None,
        languages: Languages = None,
        content: Content = None,
        page: PageNumber = 1,
        page_size: PageSize = 10,
    ) -> Page:
        """Find code by what it does ("where are retries handled"), name, error message or stack trace."""
        find = functools.partial(repository.search, query, paths=paths, languages=languages, content=content)
        return _page(find, ParsedQuery(query, repository.lexicon), page, page_size)

    @tool
    def similar_code(
        path: FilePath,
        line: int,
        paths: Paths = None,
        languages: Languages = None,
        content: Content = None,
        page: PageNumber = 1,
        page_size: PageSize = 10,
    ) -> Page:
        """Find code like the function that holds this line."""
        find = functools.partial(
            repository.similar, path, line, paths=paths, languages=languages, content=content
        )
        return _page(find, ParsedQuery("", None), page, page_size)

    @tool
    def outline(path: FilePath, page: PageNumber = 1) -> Outline:
        """List the types, functions and constants of a file, or its headings, with their lines."""
        symbols = _explained(repository.outline, path)
        lines = [
            f"{one.start_line}-{one.end_line} {one.kind} {one.container}{'.' * bool(one.container)}{one.name}"
            for one in symbols[(page - 1) * OUTLINE_PAGE : page * OUTLINE_PAGE]
        ]
        return Outline(symbols=lines, next_page=page + 1 if len(symbols) > page * OUTLINE_PAGE else None)

    return server


def _explained(call: Callable[[Any], Answer], argument: object) -> Answer:
    try:
        return call(argument)
    except RiidoError as error:
        # The SDK withholds the message of any other exception.
        raise ToolError(str(error)) from None


def _page(find: functools.partial[list[Match]], query: ParsedQuery, page: int, size: int) -> Page:
    matches = _explained(find, page * size + 1)
    if not matches and any(find.keywords.values()):
        return FilteredOut(results=[], next_page=None)
    results = [_result(match, query) for match in matches[(page - 1) * size : page * size]]
    return Page(results=results, next_page=page + 1 if len(matches) > page * size else None)


def _result(match: Match, query: ParsedQuery) -> Result:
    lines = "\n".join(f"{line.number}: {line.text.strip()}" for line in snippet(match, query))
    return Result(
        path=_as_json_text(match.path), start_line=match.start_line, end_line=match.end_line, snippet=lines
    )


def _as_json_text(path: str) -> str:
    """JSON cannot carry the bytes of a file name that is not UTF-8."""
    return path.encode(errors="backslashreplace").decode()
