"""A map of a folder for someone new to it, within a budget of tokens."""

import heapq
import posixpath
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from runtime.repo.budgets import BYTES_A_TOKEN, tokens_in
from runtime.repo.entries import FileEntry, SourceFile, Symbol
from runtime.repo.index import declared_token
from runtime.repo.languages import is_outlined
from runtime.repo.tree import Tree
from runtime.search.names import identifier_keys, is_compound

# Of the budget. The declarations get what is left.
GUIDES_SHARE, SKIPPED_SHARE, FOLDERS_SHARE = 0.2, 0.08, 0.35
NAMES_A_FILE, LANGUAGES = 5, 4
# The index knows neither a word's letter case nor whether it is prose, so plain words seem used too often.
PLAIN_WORD_SHARES = {"type": 0.5, "module": 0.3, "function": 0.05}
OUTLINED_WEIGHT = 5  # of a file of code in its folder's size, beside one of markup or styles
NEIGHBOUR_SHARE = 0.7  # for each better file of the same folder

_GUIDE = re.compile(
    r"(?:^|/)(?:readme|agents|claude|gemini|copilot-instructions|contributing|architecture)(?:\.(?:md|rst|txt|adoc))?$"
    r"|(?:^|/)\.(?:(?:cursor|windsurf|cline)rules$|cursor/rules/)",
    re.IGNORECASE,
)


def overview(tree: Tree, folder: str, tokens: int) -> str:
    """Empty if the folder has no searched file. Paths are relative to the repository."""
    prefix = f"{folder}/" if folder else ""
    entries = {file: tree.files.records[file] for file, kind in enumerate(tree.kinds) if kind}
    inside = {
        file: one
        for file, one in entries.items()
        if one.path.startswith(prefix) and (one.size or one.failure)
    }
    if not inside:
        return "" if folder else "No files are searched here."
    sources = {file: entry for file, entry in inside.items() if tree.is_source(file)}
    languages = Counter(entry.language for entry in sources.values() if entry.language).most_common(LANGUAGES)
    total = f"{len(inside):,} file{'s' * (len(inside) > 1)}"
    lines = [", ".join([total, *(f"{name} {count}" for name, count in languages)])]

    def add(heading: str, more: Iterable[str], share: float) -> None:
        room = min(share * tokens, tokens - sum(map(tokens_in, lines))) - tokens_in(heading)
        fitting = []
        for line in more:
            if tokens_in(line) > room:
                break
            room -= tokens_in(line)
            fitting.append(line)
        lines.extend(fitting and [heading, *fitting])

    add("Read first:", _guides(tree, inside, prefix, tokens), GUIDES_SHARE + 20 / tokens)
    add("Folders, with their numbers of files:", _folders(inside, sources, prefix, tokens), FOLDERS_SHARE)
    unread = [f"{entry.path} ({entry.failure})" for entry in inside.values() if not entry.size]
    add(f"Not searched ({len(unread)}):", sorted(unread), SKIPPED_SHARE)
    add("Most used declarations:", _declarations(tree, sources or inside), 1)
    return "\n".join(lines)


def _joined(names: Iterable[str], tokens: float) -> str:
    """As many as fit."""
    kept, room = list[str](), tokens * BYTES_A_TOKEN
    for name in names:
        if (room := room - len(name) - 2) < 0 and kept:
            return ", ".join([*kept, "…"])
        kept.append(name)
    return ", ".join(kept)


def _guides(tree: Tree, entries: dict[int, FileEntry], prefix: str, tokens: int) -> Iterator[str]:
    """The folder's README and instructions, and how the README begins."""

    def is_near(path: str) -> bool:
        below = path.removeprefix(prefix)
        return "/" not in below or below.startswith(".") or "readme" not in below.lower()

    guides = sorted(
        (file for file, entry in entries.items() if _GUIDE.search(entry.path) and is_near(entry.path)),
        key=lambda file: (
            tree.path(file).count("/"),
            "readme" not in tree.path(file).lower(),
            tree.path(file),
        ),
    )
    if guides:
        yield _joined(map(tree.path, guides), tokens * GUIDES_SHARE / 2)
    for file in guides[:1]:
        text = tree.open(file).source[:20_000].decode(errors="replace")
        for paragraph in re.split(r"\n\s*\n", re.sub(r"(?m)^#.*|\[([^][]*)\]\([^()]*\)", r"\1", text)):
            if re.match(r"[\w*`]", paragraph := paragraph.strip()) and len(paragraph.split()) > 3:
                yield textwrap.shorten(
                    paragraph, int(min(tokens * GUIDES_SHARE * 1.5, 600)), placeholder=" …"
                )
                return


def _folders(
    entries: dict[int, FileEntry], sources: dict[int, FileEntry], top: str, tokens: int
) -> Iterator[str]:
    """A line for each folder, those with most source code first. One more names the files at the top."""
    counts, weights = Counter[str](), Counter[str]()
    children: defaultdict[str, set[str]] = defaultdict(set)
    loose = []
    for file, entry in entries.items():
        parent, (*folders, name) = top, entry.path.removeprefix(top).split("/")
        loose += [name] * (not folders and not _GUIDE.search(name))
        for folder in folders:
            children[parent].add(parent := f"{parent}{folder}/")
            counts[parent] += 1
            weights[parent] += (OUTLINED_WEIGHT if is_outlined(entry.language) else 1) * (file in sources)

    def past_only_children(folder: str) -> str:
        while len(children[folder]) == 1 and counts[only := min(children[folder])] == counts[folder]:
            folder = only
        return folder

    waiting, room = [(0, top)], tokens * FOLDERS_SHARE / 3
    while waiting:
        _, folder = heapq.heappop(waiting)
        below = sorted(
            map(past_only_children, children[folder]), key=lambda one: (-weights[one], -counts[one], one)
        )
        if below:
            names = (f"{one.removeprefix(folder)} {counts[one]}" for one in below)
            yield f"{folder or './'}: {_joined(names, room)}"
        if folder == top and loose:
            loose.sort(key=lambda name: (name[0] == ".", not name.islower(), name))
            yield f"{folder or './'}: {_joined(loose, room / 2)}"
        for one in below:
            heapq.heappush(waiting, (-weights[one], one))


def _declarations(tree: Tree, entries: dict[int, FileEntry]) -> Iterator[str]:
    """A line for each file, with the types and functions that most other source files use."""
    sources = {file for file in range(len(tree.kinds)) if tree.is_source(file)}

    in_folder: defaultdict[str, set[int]] = defaultdict(set)
    for file in sources:
        in_folder[posixpath.dirname(tree.path(file))].add(file)

    @cache
    def holding(name: str) -> set[int]:
        return sources.intersection(tree.engine.measurer.files_with(identifier_keys(name)))

    declared = {file: _outermost(SourceFile(tree.root, entry).symbols) for file, entry in entries.items()}
    namesakes = Counter(name for kinds in declared.values() for name in kinds)

    @cache
    def declarers(name: str) -> int:
        return len(tree.files_with(declared_token(name)))

    def uses(name: str, file: int) -> float:
        entry, kind, users = entries[file], declared[file][name], holding(name)
        # Methods of the same name would lend a function their uses.
        rivals, own = max(declarers(name) if kind == "function" else namesakes[name], 1), file in users
        if is_compound(name):
            return (len(users) - own) / rivals**2
        # A plain word counts in its own folder, and where its module is named too, as by an import.
        folder = posixpath.dirname(entry.path)
        near = holding(entry.name), holding(posixpath.basename(folder)), in_folder[folder]
        importers = set[int]().union(*(users & files for files in near))
        return (len(importers) - own + (len(users) - own) / 10) * PLAIN_WORD_SHARES[kind] / rivals**2

    scored = []
    for file, kinds in declared.items():
        counts = {name: uses(name, file) for name in kinds if kinds[name] != "module" or namesakes[name] == 1}
        if best := heapq.nlargest(NAMES_A_FILE, counts, key=counts.__getitem__):
            scored.append(
                (sum(counts[name] / rank for rank, name in enumerate(best, 1)), entries[file].path, best)
            )
    neighbours, spread = Counter[str](), []
    for score, path, best in sorted(scored, key=lambda one: (-one[0], one[1])):
        spread.append((-score * NEIGHBOUR_SHARE ** neighbours[posixpath.dirname(path)], path, best))
        neighbours[posixpath.dirname(path)] += 1
    return (f"{path}: {', '.join(best)}" for _, path, best in sorted(spread))


def _outermost(symbols: list[Symbol]) -> dict[str, str]:
    """The kinds of a file's public names that are in no type or function."""
    modules = {"", *(one.name.rpartition(".")[2] for one in symbols if one.kind == "module")}
    return {
        one.name: one.kind
        for one in symbols
        if one.kind in PLAIN_WORD_SHARES
        and one.container.rpartition(".")[2] in modules
        and one.name[0] != "_"
    }
