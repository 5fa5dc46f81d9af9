"""Which modules a browser needs, found by following imports."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import resolve_name
from pathlib import Path

OURS = ("bridge", "formats", "runtime")
NEVER_TRUE = {"TYPE_CHECKING", "typing.TYPE_CHECKING", "__name__ == '__main__'"}


@dataclass
class Compiled:
    """A module in C, which is linked into the interpreter."""

    sources: list[Path]
    flags: list[str] = field(default_factory=list)


class Unavailable(Exception):
    """A chain of imports that ends at a module which a browser lacks."""


class ImportGraph:
    """:param folders: where Python sources are looked for, in order.
    :param built_in: the modules that the interpreter already has.
    :param left_out: modules to treat as missing.
    """

    def __init__(
        self,
        folders: Sequence[Path],
        compiled: Mapping[str, Compiled],
        built_in: Iterable[str],
        left_out: set[str],
    ) -> None:
        self._folders, self._compiled, self._built_in = folders, compiled, {"cython", *built_in}
        self._left_out = left_out

    def source_of(self, name: str) -> Path | None:
        stem = name.replace(".", "/")
        paths = (folder / f"{stem}{end}" for folder in self._folders for end in ("/__init__.py", ".py"))
        return next(filter(Path.is_file, paths), None)

    def needed_by(self, roots: Iterable[str]) -> set[str]:
        """The roots, all that they import, and what our functions import if a browser can have it."""
        needed: set[str] = set()
        for root in roots:
            self._add(root, needed)
        examined: set[str] = set()
        while waiting := {name for name in needed - examined if name.startswith(OURS)}:
            examined |= waiting
            for late in {late for name in waiting for late in self._imports(name, in_functions=True)}:
                try:
                    self._add(late, wider := set(needed))
                except Unavailable:
                    continue
                needed = wider
        return needed

    def _exists(self, name: str) -> bool:
        is_found = name in self._compiled or name in self._built_in or self.source_of(name) is not None
        return is_found and name not in self._left_out

    def _add(self, name: str, needed: set[str]) -> None:
        if name in needed:
            return
        if not self._exists(name):
            raise Unavailable(name)
        needed.add(name)
        for imported in filter(None, [name.rpartition(".")[0], *self._imports(name, in_functions=False)]):
            # A library that names a missing module does so for another platform, or has a way without it.
            if name.startswith(OURS) or self._exists(imported):
                try:
                    self._add(imported, needed)
                except Unavailable as chain:
                    raise Unavailable(f"{name} imports {chain}") from None

    def _imports(self, name: str, *, in_functions: bool) -> Iterator[str]:
        if name in self._compiled and name.startswith(OURS):  # a kernel's `cimport`s show only in its C
            code = self._compiled[name].sources[0].read_text("utf-8")
            yield from re.findall(r'PyImport_ImportModule\("(runtime\.[\w.]+)"\)', code)
        if (source := self.source_of(name)) is None:
            return
        package = name if source.stem == "__init__" else name.rpartition(".")[0]
        for node in _import_statements(ast.parse(source.read_bytes()), in_functions):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif not (node.module or "").startswith("cython."):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield module
                yield from filter(self._exists, (f"{module}.{alias.name}" for alias in node.names))


def _import_statements(node: ast.AST, in_functions: bool) -> Iterator[ast.Import | ast.ImportFrom]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    elif in_functions or not isinstance(node, ast.FunctionDef):
        is_skipped = isinstance(node, ast.If) and ast.unparse(node.test) in NEVER_TRUE
        for child in node.orelse if isinstance(node, ast.If) and is_skipped else ast.iter_child_nodes(node):
            yield from _import_statements(child, in_functions)
