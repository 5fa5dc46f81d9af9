"""Decides which paths are ignored. Git answers for its own rules, and pathspec for `.ignore` files."""

import contextlib
import functools
import itertools
import json
import os
import re
import warnings
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from runtime.repo import git

RULE_FILES = (".gitignore", ".ignore")
MAX_RULE_FILE_BYTES = 1_000_000
# To Git a run of stars is `**` if it is a whole name, and else `*`. pathspec would backtrack over each.
_SPARE_STARS = r"(?m)(\\.)|((?:^!?|(?<=/))\*\*(?=\**+(?:/| *+$))|\*)\**+"
# Both matchers take time exponential in the wildcards of one name, or in `**`; seven are past any real use.
_COSTLY_PATTERN = re.compile(r"^(?!#)(?:(?:.*/)?(?:[^*/\n]*+\*++){7}|(?>.*?\*\*){7})", re.MULTILINE)


class WorkTree:
    """A repository's work tree, or a plain folder. Paths are absolute."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.git_folder, self.shared_folder = git.folders_of(top)
        self._prefix = os.path.join(top, "")
        is_marked = os.path.exists(self.git_folder)
        index = git.run(top, self.git_folder, "ls-files", "-z") if is_marked else None
        self.is_repository = index is not None
        self.tracked: set[str] = set()
        for name in os.fsdecode(index or b"").replace("/", os.sep).split("\0"):
            while name and (path := self._prefix + name) not in self.tracked:
                self.tracked.add(path)
                name = name.rpartition(os.sep)[0]

    def ignored(self, paths: Collection[str]) -> set[str] | None:
        """Those of these untracked paths that Git ignores, or None without Git."""
        # The leading dot keeps a name such as `:!a` from being read as a pathspec.
        names = os.fsencode("".join(f"./{path.removeprefix(self._prefix)}\0" for path in paths))
        with contextlib.nullcontext(self.git_folder) if self.is_repository else _empty_repository() as folder:
            found = git.run(self.top, folder, "check-ignore", "--no-index", "--stdin", "-z", stdin=names)
        if found is None:
            return None
        return {self._prefix + name[2:] for name in os.fsdecode(found).split("\0")}

    def exclude_files(self) -> list[str]:
        """The repository's rules for the whole work tree, then the user's. They need not exist."""
        settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        users = self._config("--path", "core.excludesFile")[0] or os.path.join(settings, "git", "ignore")
        return [os.path.join(self.shared_folder, "info", "exclude"), os.path.join(self.top, users)]

    def settings_files(self) -> set[str]:
        """The files, present or not, besides `.gitignore`, whose change can alter Git's answers."""
        origins = self._config("--list", "--show-origin")
        files = [origin.removeprefix("file:") for origin in origins if origin.startswith("file:")]
        files += [os.path.expanduser("~/.gitconfig"), os.path.join(self.git_folder, "index")]
        return {os.path.join(self.top, file) for file in [*files, *self.exclude_files()]}

    def _config(self, *arguments: str) -> list[str]:
        return os.fsdecode(git.run(self.top, self.git_folder, "config", "-z", *arguments) or b"").split("\0")


@contextlib.contextmanager
def _empty_repository() -> Iterator[str]:
    """Git reads ignore rules only on behalf of a repository, so a plain folder borrows this one."""
    import tempfile  # Slow to import, and a repository never needs it.

    with tempfile.TemporaryDirectory() as folder:
        os.mkdir(os.path.join(folder, "objects"))
        os.mkdir(os.path.join(folder, "refs"))
        with open(os.path.join(folder, "HEAD"), "w") as head:
            head.write("ref: refs/heads/main\n")
        yield folder


class RuleFile:
    """Patterns for the paths below `folder`."""

    def __init__(self, folder: str, file: str) -> None:
        self._prefix = os.path.join(folder, "")
        self._text = ""
        # Git would wait for ever on a pipe.
        self.is_safe = os.path.isfile(file) and os.path.getsize(file) <= MAX_RULE_FILE_BYTES
        if os.path.isfile(file):
            with contextlib.suppress(OSError), open(file, "rb") as stream:
                content = stream.read(MAX_RULE_FILE_BYTES)
                text = re.sub(r"\r\n?", "\n", content.decode(json.detect_encoding(content), "replace"))
                self._text = re.sub(_SPARE_STARS, r"\1\2", text)
        self.is_safe &= not _COSTLY_PATTERN.search(self._text)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the last pattern that matches this very path ignores it. None if none matches."""
        name = path.removeprefix(self._prefix).replace(os.sep, "/")
        for regex, ignores, needs_folder in self._patterns if path.startswith(self._prefix) else ():
            # pathspec's one named group marks a match of a folder above the path.
            if (is_folder or not needs_folder) and (found := regex.search(name)) and not found.lastgroup:
                return ignores
        return None

    @functools.cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], bool, bool]]:
        """From the last. pathspec only translates them, as its own verdicts let no `!*/` undo a `*`."""
        from pathspec import GitIgnoreSpec  # Most trees never need it, and it is slow to import.

        patterns = []
        for line in itertools.filterfalse(_COSTLY_PATTERN.match, reversed(self._text.split("\n"))):
            body, needs_folder = re.subn(r"/ *$", "", line)
            # A malformed pattern matches nothing, as in Git.
            with contextlib.suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):
                parsed: Any = GitIgnoreSpec.from_lines([body]).patterns
                patterns += [(one.regex, one.include, bool(needs_folder)) for one in parsed if one.regex]
        return patterns


class Rules(NamedTuple):
    """What holds in one folder. Rule files are listed from the innermost, which overrides the others."""

    tree: WorkTree
    git_files: tuple[RuleFile, ...] = ()
    search_files: tuple[RuleFile, ...] = ()

    def entering(self, folder: str, names: Collection[str]) -> "Rules":
        """The rules of a folder that holds these names. Git's stop at a nested repository."""
        tree, git_files, search_files = self
        if ".git" in names or folder == tree.top:
            tree = tree if folder == tree.top else WorkTree(folder)
            files = filter(os.path.exists, tree.exclude_files())
            git_files = tuple(RuleFile(folder, file) for file in files)
        if ".gitignore" in names:
            git_files = (RuleFile(folder, os.path.join(folder, ".gitignore")), *git_files)
        if ".ignore" in names:
            search_files = (RuleFile(folder, os.path.join(folder, ".ignore")), *search_files)
        return Rules(tree, git_files, search_files)


def rules_above(root: str) -> tuple[Rules, list[str]]:
    """The rules that reach `root` from the rest of its work tree, and the files that they come from."""
    top = git.find_top(root) or root
    rules, folder, files = Rules(WorkTree(top)), top, []
    for name in os.path.relpath(root, top).split(os.sep) if root != top else ():
        files += [os.path.join(folder, file) for file in RULE_FILES]
        present = [file for file in (".git", *RULE_FILES) if os.path.exists(os.path.join(folder, file))]
        rules, folder = rules.entering(folder, present), os.path.join(folder, name)
        # An ignored folder that the user asks for by name is searched.
        if _is_ignored(rules.search_files, folder, True):
            rules = rules._replace(search_files=())
        if ignored([(rules, {folder: True})]):
            rules = Rules(WorkTree(folder))
    return rules, files


def ignored(folders: list[tuple[Rules, dict[str, bool]]]) -> set[str]:
    """The ignored paths of many folders, with one call of Git for each work tree.

    A folder is given as its rules, and whether each of its paths is itself a folder.
    """
    found: set[str] = set()
    questions: dict[tuple[WorkTree, bool], dict[str, tuple[Rules, bool]]] = {}
    for rules, paths in folders:
        if rules.search_files:
            found.update(path for path in paths if _is_ignored(rules.search_files, path, paths[path]))
        if rules.git_files or rules.tree.is_repository:
            asked = questions.setdefault((rules.tree, all(file.is_safe for file in rules.git_files)), {})
            asked.update((path, (rules, paths[path])) for path in paths.keys() - rules.tree.tracked)
    for (tree, is_safe), asked in questions.items():
        answer = tree.ignored(asked) if asked and is_safe else None
        if answer is None:
            answer = {path for path, (at, is_folder) in asked.items() if _git_ignores(at, path, is_folder)}
        found |= answer & asked.keys()
    return found


def _git_ignores(rules: Rules, path: str, is_folder: bool) -> bool:
    """Git's answer, without Git. A walk enters an ignored folder for the sake of its tracked files alone."""
    folder = os.path.dirname(path)
    return _is_ignored(rules.git_files, path, is_folder) or (
        folder in rules.tree.tracked and _git_ignores(rules, folder, True)
    )


def _is_ignored(files: tuple[RuleFile, ...], path: str, is_folder: bool) -> bool:
    verdicts = (file.verdict(path, is_folder) for file in files)
    return next((verdict for verdict in verdicts if verdict is not None), False)
