"""What showing an answer needs of the files, without another look at the whole tree."""

from functools import cached_property

from runtime.repo.entries import KINDS, FileEntry, Match, SourceFile


class Snapshot:
    def __init__(self, root: str, entries: list[FileEntry]) -> None:
        self._root, self._entries = root, entries

    def unsearched(self) -> list[str]:
        """The files that are too large or unreadable, but for generated ones, which nobody edits."""
        unread = (entry for entry in self._entries if entry.failure and not entry.size)
        return sorted(entry.path for entry in unread if entry.kind != KINDS["generated"])

    def lines(self, path: str) -> list[str]:
        """Empty if the file has changed since."""
        source = self._open(path).source if path in self._by_path else b""
        return source.decode(errors="replace").removesuffix("\n").split("\n") if source else []

    def with_whole_function(self, match: Match) -> Match:
        """A match that shows only the start of a long function, with the rest."""
        for symbol in self._open(match.path).declaring(match.name) if match.path in self._by_path else ():
            if (
                symbol.kind == "function"
                and match.start_line <= symbol.start_line <= match.end_line < symbol.end_line
            ):
                rest = self.lines(match.path)[match.start_line : symbol.end_line]
                text = "\n".join([match.text.partition("\n")[0], *rest])
                return match._replace(end_line=symbol.end_line, text=text) if rest else match
        return match

    @cached_property
    def _by_path(self) -> dict[str, FileEntry]:
        return {entry.path: entry for entry in self._entries}

    def _open(self, path: str) -> SourceFile:
        return SourceFile(self._root, self._by_path[path])
