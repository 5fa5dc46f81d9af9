"""A Model Context Protocol server that searches repositories.

Each answer comes twice: as short text for a model to read, and as structured content for a program.
"""

import asyncio
import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Literal
from weakref import WeakSet

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
from pydantic import Field

import runtime
from formats.errors import RiidoError, brief
from runtime.repo import answers
from runtime.repo.answers import Shown
from runtime.repo.budgets import MAX_RESULTS, MAX_TOKENS, MIN_TOKENS
from runtime.repo.entries import Match
from runtime.repo.folders import Folders
from runtime.repo.references import checked_names
from runtime.repo.repository import Repository
from runtime.repo.snippets import snippet
from runtime.search.query import ParsedQuery

INSTRUCTIONS = """Searches {roots} as the files are now, your own edits included. Use it in place of grep.
- New here: `outline` with no path maps the repository. Given a file, it lists what that declares.
- To find code: `search` takes a question, a name or Class.method, an error message, path:line, a URL's \
path, or a pasted issue or trace. Add `tokens` (say 1000) to get whole passages to edit, with no file read.
- To rename, remove or trace a name: `references` gives every line that holds it, as `grep -w` would, with \
its role and the function around it. a|b asks for both, and `context` adds the lines around each.
- To be sure: a `search` wholly in double quotes gives exact matches or nothing.
- In your own Git work tree, pass its path as `folder` in every call. `folder` also takes an installed \
package's name or path."""
OUTLINE_PAGE = 200
PROGRESS_SECONDS = 1

PageNumber = Annotated[int, Field(ge=1)]
PageSize = Annotated[int, Field(ge=1, le=50)]
Tokens = Annotated[int, Field(ge=MIN_TOKENS, le=MAX_TOKENS)]
Folder = Annotated[str | None, Field(description="Another served folder, a work tree or a package.")]
Paths = Annotated[list[str] | str | None, Field(description='Folders or globs: ["src", "!**/legacy/**"].')]
ContextLines = Annotated[int, Field(ge=0, le=answers.MAX_CONTEXT_LINES, description="Lines around each.")]
Languages = list[str] | str | None
Content = Literal["code", "tests", "docs", "config"] | None


class Answer:
    """:param notes: what the reader must know beside the results. Empty ones are dropped."""

    def __init__(self, fields: dict[str, Any], blocks: Iterable[str], notes: Iterable[str] = ()) -> None:
        self.fields, self.blocks, self.notes = fields, list(blocks), list(notes)

    def result(self) -> CallToolResult:
        note, following = " ".join(filter(None, self.notes)), self.fields.get("next_page")
        text = "\n".join(filter(None, [note, *self.blocks, following and f"More on page {following}."]))
        return CallToolResult(
            content=[TextContent(type="text", text=_encodable(text or "No more."))],
            structured_content=_encodable(self.fields | ({"note": note} if note else {})),
        )


class _StrictServer(MCPServer):
    """The SDK drops an argument that it does not know, so a mistyped filter would seem to have worked."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
            for schema in (tool.input_schema, *tool.input_schema["properties"].values()):
                schema.pop("title", None)  # They repeat the names, in every prompt of the agent.
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := [key for key in arguments if key not in known]):
                raise ToolError(f"{name} has no argument {brief(unknown[0])}; it takes {', '.join(known)}")
        return await super().call_tool(name, arguments, context)


class _Caller:
    """Answers a call in a thread, from the folder that it names."""

    def __init__(self, folders: Folders) -> None:
        self._folders, self._indexed = folders, WeakSet[Repository]()

    async def __call__(
        self, request: Context, folder: str | None, ask: Callable[[Repository], Answer]
    ) -> CallToolResult:
        try:
            repository = await asyncio.to_thread(self._folders.get, folder)
            answer = await self._with_progress(request, repository, ask)
            if not folder and self._folders.has_other_work_trees():
                answer.notes.append(f"This is {repository.root}; for another work tree, pass folder.")
        except RiidoError as error:
            # The SDK withholds the message of any other exception.
            raise ToolError(_encodable(str(error))) from None
        return answer.result()

    async def _with_progress(
        self, request: Context, repository: Repository, ask: Callable[[Repository], Answer]
    ) -> Answer:
        """A first index may take longer than a client waits in silence."""
        message = _encodable(f"Indexing {repository.root}")

        async def report() -> None:
            for step in itertools.count(1):
                await asyncio.sleep(PROGRESS_SECONDS)
                await request.report_progress(step * PROGRESS_SECONDS, message=message)

        if repository not in self._indexed:
            await request.report_progress(0, message=message)
        reporter = asyncio.create_task(report())
        try:
            answer = await asyncio.to_thread(ask, repository)
        finally:
            reporter.cancel()
        self._indexed.add(repository)
        return answer


def build_server(
    *repositories: Repository, open_folder: Callable[[str], Repository] = Repository
) -> MCPServer:
    """:param open_folder: makes the `Repository` of a work tree or package of one of these."""
    folders = Folders(repositories, open_folder)
    first, *others = folders.given
    roots = first + f" (or, given as `folder`, {', '.join(others)})" * bool(others)
    instructions = _encodable(INSTRUCTIONS.format(roots=roots))
    server = _StrictServer(
        "riido", instructions=instructions, version=runtime.__version__, log_level="WARNING"
    )
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    call = _Caller(folders)

    @tool
    async def search(
        request: Context,
        query: str,
        paths: Paths = None,
        languages: Languages = None,
        content: Content = None,
        tokens: Annotated[Tokens | None, Field(description="Fill this budget with whole passages.")] = None,
        page: PageNumber = 1,
        page_size: PageSize | None = None,
        folder: Folder = None,
    ) -> CallToolResult:
        """Find code by what it does ("where are retries handled"), name, error message or stack trace."""
        filters = {"paths": paths, "languages": languages, "content": content}
        return await call(request, folder, lambda one: _search(one, query, filters, tokens, page, page_size))

    @tool
    async def references(
        request: Context,
        name: str,
        paths: Paths = None,
        languages: Languages = None,
        content: Content = None,
        context: ContextLines = 0,
        page: PageNumber = 1,
        page_size: Annotated[int, Field(ge=1, le=1000)] = answers.REFERENCES_A_PAGE,
        folder: Folder = None,
    ) -> CallToolResult:
        """List every line that holds a name or Class.method as a whole word: definitions, then calls."""
        filters = {"paths": paths, "languages": languages, "content": content}
        return await call(
            request, folder, lambda one: _references(one, name, filters, context, page, page_size)
        )

    @tool
    async def similar_code(
        request: Context,
        path: str,
        line: int,
        paths: Paths = None,
        languages: Languages = None,
        content: Content = None,
        page: PageNumber = 1,
        page_size: PageSize = answers.RESULTS_A_PAGE,
        folder: Folder = None,
    ) -> CallToolResult:
        """Find code like the function that holds this line of a file."""
        filters = {"paths": paths, "languages": languages, "content": content}
        return await call(request, folder, lambda one: _similar(one, path, line, filters, page, page_size))

    @tool
    async def outline(
        request: Context,
        path: str = ".",
        tokens: Annotated[Tokens, Field(description="The size of a folder's map.")] = 1000,
        page: PageNumber = 1,
        folder: Folder = None,
    ) -> CallToolResult:
        """List a file's declarations or headings with their lines, or map a folder."""
        return await call(request, folder, lambda one: _outline(one, path, tokens, page))

    return server


def _search(
    repository: Repository,
    text: str,
    filters: dict[str, Any],
    tokens: int | None,
    page: int,
    size: int | None,
) -> Answer:
    query = ParsedQuery(text, repository.lexicon)
    size = size or answers.page_size(tokens)
    matches = repository.search(text, page * size + 1, **filters)
    if tokens:
        pages = answers.in_budget(repository.last_seen(), matches, query, tokens, size)
        shown = next(itertools.islice(pages, min(page - 1, MAX_RESULTS), None), [])
        answer = _page(shown, page, next(pages, None) is not None, matches)
    else:
        answer = _snippets(matches, query, page, size)
    if shortfall := answers.shortfall(query, matches, any(filters.values())):
        answer.notes += shortfall, answers.unsearched(repository.last_seen(**filters))
    if len(matches) == MAX_RESULTS and matches[-1].exact and not answer.fields["next_page"]:
        answer.notes.append(f"A search ends at {MAX_RESULTS} results; references gives every line.")
    return answer


def _similar(
    repository: Repository, path: str, line: int, filters: dict[str, Any], page: int, size: int
) -> Answer:
    matches, query = repository.similar(path, line, page * size + 1, **filters), ParsedQuery("", None)
    answer = _snippets(matches, query, page, size)
    answer.notes.append(answers.shortfall(query, matches, any(filters.values())))
    return answer


def _snippets(matches: list[Match], query: ParsedQuery, page: int, size: int) -> Answer:
    shown = [Shown(match, snippet(match, query)) for match in matches[(page - 1) * size : page * size]]
    return _page(shown, page, len(matches) > page * size, matches)


def _page(shown: Sequence[Shown], page: int, has_more: bool, matches: list[Match]) -> Answer:
    results, blocks, is_marked = [], [], any(match.exact for match in matches)
    for one in shown:
        fields = one.match._asdict()
        del fields["score"]
        if one.lines is not None:
            del fields["text"]
            fields["snippet"] = "\n".join(f"{line.number}: {line.text}" for line in one.lines)
        results.append(fields)
        blocks.append(f"{one.heading(one.match.path, is_marked)}\n{fields.get('snippet', one.match.text)}\n")
    return Answer({"results": results, "next_page": page + 1 if has_more else None}, blocks)


def _references(
    repository: Repository, name: str, filters: dict[str, Any], context: int, page: int, size: int
) -> Answer:
    found, names = repository.references(name, **filters), checked_names(name)
    seen, files, blocks = repository.last_seen(**filters), [], list[str]()
    for path, own in answers.by_file(found, page, size).items():
        lines = [
            f"{label}: {line.text}" for label, line in answers.reference_lines(seen, own, names, context)
        ]
        files.append({"path": path, "lines": lines})
        blocks += path, *lines
    fields = {
        "total": len(found),
        "files": files,
        "next_page": page + 1 if len(found) > page * size else None,
    }
    notes = answers.total(found, names, any(filters.values())), answers.unsearched(seen)
    return Answer(fields, blocks, notes)


def _outline(repository: Repository, path: str, tokens: int, page: int) -> Answer:
    if os.path.isdir(os.path.join(repository.root, os.path.expanduser(path))):
        text = repository.map(path, tokens)
        return Answer({"map": text}, [text])
    symbols = repository.outline(path)
    lines = list(map(answers.symbol_line, symbols[(page - 1) * OUTLINE_PAGE : page * OUTLINE_PAGE]))
    fields = {"symbols": lines, "next_page": page + 1 if len(symbols) > page * OUTLINE_PAGE else None}
    return Answer(fields, lines, [] if symbols else [answers.NO_SYMBOLS])


def _encodable(value: Any) -> Any:
    """JSON cannot carry the bytes of a file name that is not UTF-8."""
    if isinstance(value, dict):
        return {key: _encodable(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(_encodable, value))
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
