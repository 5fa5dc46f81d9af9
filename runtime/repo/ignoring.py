"""Decides which paths are ignored. Git answers for its own rules where it can, and `patterns` otherwise.

Rules that cannot be learnt raise an error, since going on without them would show what they hide.
"""

import contextlib
import functools
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from formats.errors import InputError
from formats.files import read_capped, reason
from runtime.repo import git
from runtime.repo.patterns import Pattern, compile_line

RULE_FILES = (".gitignore", ".ignore")
MAX_RULE_FILE_BYTES = 10_000_000
# To Git a run of stars is `**` if it is a whole name, and else `*`.
_SPARE_STARS = r"(?m)(\\.)|((?:^!?|(?<=/))\*\*(?=\**+(?:/| *+$))|\*)\**+"
# Git can take time exponential in the wildcards of one name, or in `**`.
_COSTLY_PATTERN = re.compile(r"^(?!#)(?:(?:.*/)?(?:[^*/\n]*+\*++){7}|(?>.*?\*\*){7})", re.MULTILINE)

Paths = Iterable[str | os.PathLike[str]]


class WorkTree:
    """A repository's work tree, or a plain folder. Paths are absolute.

    :ivar is_repository: whether Git reads it as one. If not, nothing is tracked, which only hides more.
    """

    def __init__(self, top: str) -> None:
        self.top = top
        self.git_folder, self.shared_folder = git.folders_of(top)
        self._prefix = os.path.join(top, "")
        index = None
        if git.is_git_folder(self.git_folder):
            with contextlib.suppress(git.GitMissingError, git.RefusedRepositoryError):
                index = git.read(top, "ls-files", "-z")
        self.is_repository = index is not None
        names = os.fsdecode(index or b"").replace("/", os.sep).split("\0")[:-1]
        self.tracked: set[str] = set()  # files, and the folders above them
        while names:
            self.tracked.update([self._prefix + name for name in names])
            names = list({name.rpartition(os.sep)[0] for name in names} - {""})

    def ignored(self, paths: Collection[str]) -> set[str] | None:
        """Those of these untracked paths that Git ignores, or None without Git."""
        # The leading dot keeps a name such as `:!a` from being read as a pathspec.
        names = os.fsencode("".join(f"./{path.removeprefix(self._prefix)}\0" for path in paths))
        try:
            with contextlib.nullcontext() if self.is_repository else self._stand_in() as folder:
                command = ("check-ignore", "--no-index", "--stdin", "-z")
                found = git.read(self.top, *command, stdin=names, git_folder=folder)
        except git.GitMissingError:
            return None
        return {self._prefix + name[2:] for name in os.fsdecode(found).split("\0")}

    @property
    def ignores_case(self) -> bool:
        return self._setting("ignorecase", "false").lower() in ("true", "yes", "on", "1", "")

    def exclude_files(self) -> list[str]:
        """The repository's rules for the whole work tree, then the user's. They need not exist."""
        users = os.path.expanduser(self._setting("excludesfile", _users_file("ignore")))
        return [os.path.join(self.shared_folder, "info", "exclude"), os.path.join(self.top, users)]

    def settings_files(self) -> set[str]:
        """The files, present or not, besides `.gitignore`, whose change can alter Git's answers."""
        files = [*self._usual_configs(), os.path.join(self.git_folder, "index"), *self.exclude_files()]
        if not self.is_repository and os.path.isdir(self.git_folder):
            files.append(os.path.join(self.git_folder, "HEAD"))
        for file, key, value in self._settings:
            files.append(file)
            if re.fullmatch(r"include(?:if\..*)?\.path", key):
                files.append(os.path.join(os.path.dirname(file), os.path.expanduser(value)))
        return {os.path.join(self.top, file) for file in files}

    def _usual_configs(self) -> list[str]:
        users = [
            _users_file("config"),
            os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
        ]
        return [*users, os.path.join(self.shared_folder, "config")]

    def _setting(self, name: str, default: str) -> str:
        return next((value for _, key, value in reversed(self._settings) if key == f"core.{name}"), default)

    @functools.cached_property
    def _settings(self) -> list[tuple[str, str, str]]:
        """The file, key and value of each of Git's settings. A later one overrides an earlier."""
        command, configs = ("config", "-z", "--list", "--show-origin", "--includes"), self._usual_configs()
        try:
            listing = git.read(self.top, *command, git_folder=None if self.is_repository else os.devnull)
            if not self.is_repository and os.path.isfile(configs[-1]):
                listing += git.read(self.top, *command, "--file", configs[-1], git_folder=os.devnull)
        except git.GitMissingError:
            line = re.compile(r'(?im)^\s*(excludesfile|ignorecase)\s*=\s*"?([^"#;\n]*)')
            found = [(file, *pair) for file in configs for pair in line.findall(_text(_content(file)))]
            return [(file, f"core.{key.lower()}", value.strip()) for file, key, value in found]
        return re.findall(r"(?:file:)?([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0", os.fsdecode(listing))

    @contextlib.contextmanager
    def _stand_in(self) -> Iterator[str]:
        """Git reads ignore rules only on behalf of a repository, so this is an empty one with ours."""
        import tempfile  # Slow to import, and a repository never needs it.

        own, users = self.exclude_files()
        quoted = re.sub(r'["\\\n]', r"\\\g<0>", users)
        config = f'[core]\nexcludesFile = "{quoted}"\nignoreCase = {self.ignores_case}\n'
        files = {
            "HEAD": b"ref: refs/heads/main\n",
            "config": os.fsencode(config),
            "info/exclude": _content(own),
        }
        try:
            with tempfile.TemporaryDirectory() as folder:
                for name in ("objects", "refs", "info"):
                    os.mkdir(os.path.join(folder, name))
                for name, content in files.items():
                    with open(os.path.join(folder, name), "wb") as file:
                        file.write(content)
                yield folder
        except OSError as error:
            raise git.GitMissingError(f"Git has no temporary folder to work in: {reason(error)}") from None


def _users_file(name: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", name)


def _content(file: str) -> bytes:
    try:
        return read_capped(file, MAX_RULE_FILE_BYTES) if os.path.isfile(file) else b""
    except InputError as error:
        raise InputError(f"{error}; it decides which files are hidden") from None


def _text(content: bytes) -> str:
    return re.sub(r"\r\n?", "\n", content.decode(json.detect_encoding(content), "replace"))


class RuleFile:
    """Patterns for the paths below `folder`.

    :ivar suits_git: false if Git would wait on it, or misread it: a link, UTF-16, lines that end in CR.
    """

    def __init__(self, folder: str, file: str, *, ignore_case: bool = False) -> None:
        self._prefix, self._ignore_case = os.path.join(folder, ""), ignore_case
        content = _content(file)
        self._text = _text(content)
        self.suits_git = (
            os.path.isfile(file)
            and not (os.path.basename(file) == ".gitignore" and os.path.islink(file))
            and not re.search(rb"\0|\r(?!\n)", content)
            and not _COSTLY_PATTERN.search(re.sub(_SPARE_STARS, r"\1\2", self._text))
        )

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the last pattern that matches this very path ignores it. None if none matches."""
        name = self._name(path)
        for regex, ignores, needs_folder in self._patterns if path.startswith(self._prefix) else ():
            if (is_folder or not needs_folder) and regex.fullmatch(name):
                return ignores
        return None

    def spare(self, folder: str) -> None:
        """Forget the patterns that match a folder, since one such as `*` would hide all that is in it too."""
        self._patterns = [one for one in self._patterns if not one.regex.fullmatch(self._name(folder))]

    def _name(self, path: str) -> str:
        return path.removeprefix(self._prefix).replace(os.sep, "/") + "/"

    @functools.cached_property
    def _patterns(self) -> list[Pattern]:
        """From the last."""
        lines = reversed(self._text.split("\n"))
        return [pattern for line in lines if (pattern := compile_line(line, ignore_case=self._ignore_case))]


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
            git_files = tuple(RuleFile(folder, file, ignore_case=tree.ignores_case) for file in files)
        if ".gitignore" in names:
            file = os.path.join(folder, ".gitignore")
            git_files = (RuleFile(folder, file, ignore_case=tree.ignores_case), *git_files)
        if ".ignore" in names:
            search_files = (RuleFile(folder, os.path.join(folder, ".ignore")), *search_files)
        return Rules(tree, git_files, search_files)


def rules_above(root: str) -> tuple[Rules, list[str]]:
    """The rules that reach `root` from the folders above it, and the files that they could come from."""
    folders = [*map(str, reversed(PurePath(root).parents)), root]
    holders = (folder for folder in folders if os.path.exists(os.path.join(folder, ".gitignore")))
    top = git.find_top(root) or next(holders, root)
    rules, files = Rules(WorkTree(top)), []
    for folder, inner in pairwise(folders):
        names = (".git", *RULE_FILES) if len(folder) >= len(top) else (".ignore",)
        files += [os.path.join(folder, name) for name in (".git", *RULE_FILES)]
        rules = rules.entering(folder, [name for name in names if os.path.exists(os.path.join(folder, name))])
        # An ignored folder that the user asks for by name is searched.
        if _is_ignored(rules.search_files, inner, True):
            for file in rules.search_files:
                file.spare(inner)
        if len(folder) >= len(top) and ignored([(rules._replace(search_files=()), [], [inner])]):
            files += rules.tree.settings_files()
            rules = Rules(WorkTree(inner), (), rules.search_files)
    return rules, files


def ignored(listings: Iterable[tuple[Rules, Paths, Paths]]) -> set[str]:
    """The ignored paths of many folders, with one call of Git for each work tree.

    A folder is given as its rules, its files and its subfolders.
    """
    found: set[str] = set()
    questions: dict[tuple[WorkTree, bool], dict[str, tuple[Rules, bool]]] = {}
    for rules, files, folders in listings:
        asks_git = rules.git_files or rules.tree.is_repository
        if not (asks_git or rules.search_files):
            continue
        paths = {os.fspath(one): False for one in files} | {os.fspath(one): True for one in folders}
        if rules.search_files:
            found.update(path for path in paths if _is_ignored(rules.search_files, path, paths[path]))
        if asks_git and (untracked := paths.keys() - rules.tree.tracked):
            asked = questions.setdefault((rules.tree, all(file.suits_git for file in rules.git_files)), {})
            asked.update((path, (rules, paths[path])) for path in untracked)
    for (tree, suits_git), asked in questions.items():
        answer = tree.ignored(asked) if suits_git else None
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
