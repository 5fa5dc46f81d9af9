import base64
import os
import random
import subprocess
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

from runtime import InputError
from runtime.repo import walking
from runtime.repo.git import read as ask_git
from trainer.data.mining.folder import write as write_mined


def listed(root):
    return sorted(path for path, _ in walking.walk(root))


def git(folder, *arguments):
    line = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
    return subprocess.run(line, cwd=folder, check=True, capture_output=True, text=True).stdout


def committed(folder):
    git(folder, "init")
    git(folder, "add", "--force", ".")
    git(folder, "commit", "-m", "Start")
    return folder


@pytest.mark.parametrize("asks_git", [True, False])
def test_ignore_rules_agree_with_git(tree, monkeypatch, asks_git):
    names = ["a", "b.log", "build", "x y", ":!a"]
    folders = ["", "src/", "src/out/", "out/", "out/src/", "docs.log/"]
    root = tree({folder + name: "text" for folder in folders for name in names})
    git(root, "init")
    git(root, "add", "out/src/b.log")
    parts = [*names, "*", "*.log", "**", "src", "out", "?", "[a-c]*", "***", "o**t", "[", "[[:lower:]]"]
    parts += ["[!a]", "*u*", "\\a", "*[]b]*l*", "x\\ y "]
    if not asks_git:
        monkeypatch.setattr("runtime.repo.ignoring.WorkTree.ignored", lambda *_: None)
    draw = random.Random(1)

    def pattern():
        body = "/".join(draw.choices(parts, k=draw.choice([1, 1, 2, 3])))
        return draw.choice(["", "", "!"]) + draw.choice(["", "", "/"]) + body + draw.choice(["", "", "/"])

    for _ in range(40):
        files = [".gitignore", "src/.gitignore", ".git/info/exclude"]
        rules = {file: draw.choice(["\n", "\r\n"]).join(pattern() for _ in range(3)) for file in files}
        tree(rules)
        expected = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]
        assert listed(root) == sorted(expected), rules


def test_gits_settings_apply(tree, tmp_path):
    root = tree({"a.py": "x", "notes.txt": "x", "Dump.SQL": "x"})
    (tmp_path / "excludes").write_text("notes.txt\n*.sql")
    git(root, "init")
    git(root, "config", "core.excludesFile", tmp_path / "excludes")
    git(root, "config", "core.ignoreCase", "true")
    watched = []
    assert [path for path, _ in walking.walk(root, lambda path, _: watched.append(path))] == ["a.py"]
    assert {root, root / ".git/index", root / ".git/config", tmp_path / "excludes"} <= set(map(Path, watched))


def test_the_users_rules_hold_in_a_plain_folder(tree, tmp_path, monkeypatch):
    (tmp_path / "excludes").write_text("data/*/*/*/*/*/*/*.txt")
    (tmp_path / "settings").write_text(f"[core]\nexcludesFile = {tmp_path}/excludes")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    assert listed(tree({"a.py": "x", "data/1/2/3/4/5/6/7.txt": "x"})) == ["a.py"]


def test_each_clone_submodule_and_work_tree_has_its_own_rules(tree, tmp_path):
    root = tree({"a.py": "x", "module/b.log": "x", ".gitignore": "*.log", ".ignore": "*.snap"})
    git(committed(root / "module"), "init", "--separate-git-dir", tmp_path / "module.git")
    git(committed(root), "worktree", "add", "copy")
    tree(
        {
            f"{folder}/{name}": "x"
            for folder in ("clone", "module", "copy")
            for name in ("c.log", "d", "e.snap")
        }
    )
    git(root / "clone", "init")
    for folder in (root / ".git", root / "clone/.git", tmp_path / "module.git"):
        (folder / "info/exclude").write_text("d")
    assert listed(root) == [".gitignore", ".ignore", "a.py", "clone/c.log", "module/b.log", "module/c.log"]
    assert listed(root / "copy") == [".gitignore", ".ignore", "a.py"]


def test_a_folders_configuration_runs_no_program(tree, tmp_path, monkeypatch):
    script = f"#!/bin/sh\n: > {tmp_path}/ran"
    root = committed(tree({"a.py": "x", "git": script}))
    (root / "git").chmod(0o755)
    for setting in ("core.fsmonitor", "core.pager", "pager.ls-files"):
        git(root, "config", setting, root / "git")
    tree({"b.py": "x"})
    assert listed(root) == ["a.py", "b.py", "git"]
    monkeypatch.chdir(root)
    monkeypatch.setenv("PATH", ".", prepend=os.pathsep)
    assert listed(root) == ["a.py", "b.py", "git"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("name", [".gitignore", ".ignore"])
def test_rule_files_hold_in_a_plain_folder(tree, monkeypatch, name, has_git):
    rules = {name: "*.log\nout/**\n!out/kept\n[z-a]\n!\n.*", f"src/{name}": "!b.log"}
    root = tree(rules | dict.fromkeys(["a.log", "src/b.log", "out/a", "out/kept"], "x"))
    if not has_git:
        monkeypatch.setenv("PATH", "")
    assert listed(root) == ["out/kept", "src/b.log"]


def test_no_rule_file_stalls_the_walk(tree):
    root = tree({".gitignore": "*.log\n.*", "stars/.gitignore": "*a" * 20 + "*b", "pipe/a.log": "x"})
    tree({"stars/" + "a" * 100: "x", "pipe/a": "x"})
    os.mkfifo(root / "pipe/.gitignore")
    tree({"d/" * depth + ".gitignore": "x" for depth in range(1, walking.MAX_DEPTH + 10)})
    assert listed(root) == ["pipe/a", "stars/" + "a" * 100]


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("************* Logs *************\n*.log", ["a/b/c", "a" * 100, "x*y"]),
        ("a/*********/c\n*************.log", ["a" * 100, "x*y"]),
        ("*\n!*/\n!*.log", ["a/b/d.log"]),
        ("*\n!***/\n!***/c", ["a/b/c"]),
        ("x\\****\na***c", ["a/b/c", "a/b/d.log", "a" * 100]),
        ("# a page\fx*", ["a/b/c", "a/b/d.log", "a" * 100, "x*y"]),
    ],
)
@pytest.mark.parametrize("file", [".gitignore", ".ignore"])
def test_stars_are_read_as_git_reads_them(tree, file, rules, kept):
    root = tree({file: rules} | dict.fromkeys(["a/b/c", "a/b/d.log", "a" * 100, "x*y"], "x"))
    assert [path for path in listed(root) if path != file] == kept


@pytest.mark.parametrize("file", [".gitignore", ".ignore"])
@pytest.mark.parametrize(
    "rules",
    [
        b"dump_*_*_*_*_*_*_*.sql",
        b"**/" * 9 + b"*.sql",
        b"dump_[[:digit:]]*",
        "*.sql".encode("utf-16"),
        b"*.sql\r*.log\r",
        b"#\n" * 600_000 + b"*.sql",
    ],
    ids=["wildcards", "depths", "class", "utf-16", "cr", "long"],
)
def test_no_pattern_is_passed_over(tree, file, rules):
    root = tree({file: rules, "db/dump_1_2_3_4_5_6_7.sql": "x"})
    git(root, "init")
    assert listed(root) == [file]


@pytest.mark.parametrize("file", [".gitignore", ".ignore"])
def test_a_rule_file_may_be_a_link_or_lie_above_a_plain_folder(tree, file):
    root = tree({"rules": "conf.py", "src/conf.py": "x", "src/a.py": "x"})
    (root / file).symlink_to("rules")
    assert listed(root) == ["rules", "src/a.py"]
    assert listed(root / "src") == ["a.py"]


def test_ignore_files_reach_into_a_repository_and_a_folder_that_they_hide(tree):
    root = tree({".ignore": "conf.py\nout/**", "out/shop/conf.py": "x", "out/shop/a.py": "x"})
    assert listed(committed(root / "out/shop")) == ["a.py"]


def test_a_damaged_index_is_an_error(tree):
    root = committed(tree({"a.py": "x"}))
    tree({".git/index": ""})
    with pytest.raises(InputError, match="index file smaller"):
        listed(root)


@pytest.mark.parametrize("trouble", ["no Git", "another owner", "no HEAD", "too new"])
def test_a_repository_that_git_will_not_open_keeps_its_rules(tree, tmp_path, monkeypatch, trouble):
    root = committed(tree({"a.py": "x"}))
    tree({".git/info/exclude": "b.py", "b.py": "x", "C.SQL": "x"})
    (tmp_path / "excludes").write_text("*.sql")
    git(root, "config", "core.excludesFile", tmp_path / "excludes")
    git(root, "config", "core.ignoreCase", "true")
    if trouble == "no Git":
        monkeypatch.setenv("PATH", "")
    elif trouble == "no HEAD":
        tree({".git/HEAD": ""})
    elif trouble == "too new":
        git(root, "config", "core.repositoryFormatVersion", "9")
    else:
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        monkeypatch.setitem(ask_git.__globals__["_ENVIRONMENT"], "GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        with pytest.raises(InputError, match="dubious ownership"):
            ask_git(str(root), "ls-files")
    assert listed(root) == ["a.py"]


def test_a_pointer_to_a_lost_git_folder_makes_a_plain_folder(tree):
    root = tree({".git": "gitdir: ../lost", ".gitignore": "b.py", "a.py": "x", "b.py": "x"})
    assert listed(root) == [".gitignore", "a.py"]


def test_git_is_given_no_command_or_protocol_that_runs_a_program(tree, tmp_path, monkeypatch):
    root = committed(tree({"a.py": "x"}))
    settings = {"remote.o.url": "none::x", "remote.o.promisor": "true"}
    for setting in (settings | {"alias.remote-none": f"!touch {tmp_path}/ran #"}).items():
        git(root, "config", *setting)
    monkeypatch.delitem(ask_git.__globals__["_ENVIRONMENT"], "GIT_NO_LAZY_FETCH")  # as in an older Git
    with pytest.raises(InputError):
        ask_git(str(root), "cat-file", "-p", "1" * 40)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(ValueError, match="not known to be safe"):
        ask_git(str(root), "log")


@pytest.mark.parametrize(
    ("bare", "work"), [(".bare", "main"), (".git", "main"), ("shop.git", "shop.git/feature/one")]
)
def test_a_bare_repository_shows_its_work_trees_alone(tree, tmp_path, bare, work):
    source, root = committed(tree({"a.py": "x"})), tmp_path / "layout"
    git(tmp_path, "clone", "--bare", source, root / bare)
    if bare == ".bare":
        (root / ".git").write_text("gitdir: ./.bare")
    git(root / bare, "worktree", "add", root / work)
    assert listed(root) == [f"{work}/a.py"]
    assert listed(root / work) == ["a.py"]
    assert "config" not in listed(root / bare)
    assert listed(root / bare / "worktrees") == []


def test_code_beside_a_virtual_environment_is_listed(tree):
    root = committed(tree({"api/a.py": "x", "api/lib/b.py": "x"}))
    tree(dict.fromkeys(["api/pyvenv.cfg", "api/bin/pip", "api/lib/python3/c.py", "api/new.py"], "x"))
    assert listed(root) == ["api/a.py", "api/lib/b.py", "api/new.py"]


def test_a_mined_folder_is_neither_searched_nor_committed(tree):
    root = committed(tree({"a.py": "x"}))
    write_mined({"corpus.jsonl": ["{}"]}, root / "pairs")
    assert git(root, "status", "--porcelain") == ""
    git(root, "add", "--force", ".")
    assert (listed(root), listed(root / "pairs")) == (["a.py"], [])


def test_a_walk_can_be_confined(tree):
    root = tree({".gitignore": "*.log"} | dict.fromkeys(["a/b/c", "a/b/d.log", "a/e", "a/f", "g"], "x"))
    assert [path for path, _ in walking.walk(root, only=["a/b", "a/e", "gone"])] == ["a/e", "a/b/c"]


def test_a_windows_junction_is_not_followed(tree, monkeypatch):
    root = tree({"a.py": "x", "junction/b.py": "x"})
    junction = SimpleNamespace(st_reparse_tag=0xA0000003)
    monkeypatch.setattr(
        os.DirEntry, "stat", lambda entry, **_: junction if entry.is_dir() else os.stat(entry)
    )
    assert listed(root) == ["a.py"]


def test_rules_above_the_folder_apply_unless_they_hide_the_folder_itself(tree):
    root = tree(
        {
            ".git/HEAD": "x",
            ".gitignore": "\ufeff*.log\nout/",
            "src/a.log": "x",
            "src/a.py": "x",
            "out/b.py": "x",
        }
    )
    assert listed(root / "src") == ["a.py"]
    assert listed(root / "out") == ["b.py"]


@pytest.mark.parametrize(
    "path",
    [
        ".env", ".env.local", "prod.env", "id_rsa", "tls/server.KEY", "config/secrets.yml",
        "credentials.json", "client_secret_1.json", ".npmrc", ".aws/config", "prod.tfvars", ".git/config",
        "node_modules/a.js", "secrets/db_password.txt", "secrets/prod.json", "deploy/Secrets/db",
        "credentials.json.bak", "prod.env.bak", ".env~", ".envs/.production/.postgres",
        "serviceAccountKey.json", "kubeconfig.yaml", "github_token.txt", "..env.swp", "#.env#",
        "server.key.old", "credentials (1).json", "apiKeys.prod.json", "db_password",
        "terraform.tfstate.1699.backup", "secrets.yml.2024-01-02", "local_settings.py.bak",
        "credentials.json.bak2", "secrets.bak/db.txt", ".ssh.old/config", "token_github.txt",
        "openai_key.txt", "Secrets.xcconfig", "credentials.jsonl", "secrets.yml.dec", "prod.auto.pkrvars.hcl",
        "env.txt", "github_token.any.suffix", "secrets.sh", "aws-credentials.ps1", "secrets.local.zsh.bak",
        "passwords.md", "notes/API keys.rst",
    ],
)  # fmt: skip
def test_secrets_and_tool_folders_are_not_listed(tree, path):
    assert listed(tree({path: "x", "secrets.py": "x", "token.go": "x"})) == ["secrets.py", "token.go"]


def test_source_and_data_that_only_speak_of_secrets_are_listed(tree):
    paths = ["secrets/vault.go", "secrets/README.md", "credentials/store.ml", "github_token.rb",
             "auth.token.ts", "tokenizer.json", "design-tokens.json",
             "password_policy.yml", "reset_password.txt", "rotate_secrets.sh", "managing-secrets.md",
             "secrets.py.orig", "primary_key.md", "render_pass.glsl"]  # fmt: skip
    assert listed(tree(dict.fromkeys(paths, "x"))) == sorted(paths)


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize(
    "line", ["{}", '"{}\\n" +', "  '{}',", "# {}", " * {}", "// {}", 'key.append("{}");', "REM {}"]
)
def test_a_key_is_withheld_however_its_lines_are_written(tree, line, width):
    body = textwrap.wrap(base64.b64encode(random.Random(0).randbytes(120)).decode(), width)
    lines = ["-----BEGIN EC PRIVATE KEY-----", *body, "-----END EC PRIVATE KEY-----"]
    assert walking.read_source(tree({"a.py": "\n".join(map(line.format, lines))}), "a.py") == b""


def test_an_age_key_is_withheld(tree):
    root = tree({"a.txt": "AGE-SECRET-KEY-1" + "QPZRY9X8GF" * 6, "b.txt": "AGE-SECRET-KEY-1..."})
    assert [bool(walking.read_source(root, name)) for name in ("a.txt", "b.txt")] == [False, True]


def test_code_that_handles_keys_is_read(tree):
    source = b"""pem = pem.replace("-----BEGIN PRIVATE KEY-----", "")
            .replace("-----END PRIVATE KEY-----", "");
        return new PKCS8EncodedKeySpec(decodeBase64WithoutLineBreaksOrPadding(pem));"""
    assert walking.read_source(tree({"A.java": source}), "A.java") == source


def test_links_pipes_and_environments_are_not_listed(tree, tmp_path):
    root = tree({"a.py": "x", "env/pyvenv.cfg": "x", "env/lib/b.py": "x"})
    (tmp_path / "outside.py").write_text("x")
    (root / "file.py").symlink_to(tmp_path / "outside.py")
    (root / "folder").symlink_to(tmp_path)
    os.mkfifo(root / "pipe.py")
    assert listed(root) == ["a.py"]


def test_reading_cleans_line_ends_and_withholds_binaries_and_keys(tree):
    key = "-----BEGIN PRIVATE KEY-----\\n" + "A" * 64
    root = tree({"a": "\ufeffa\r\nb\rc", "b": b"\x7fELF\0", "c": key, "d": "starts BEGIN PRIVATE KEY-----"})
    assert [walking.read_source(root, name)[:7] for name in "abcde"] == [
        b"a\nb\nc",
        b"",
        b"",
        b"starts ",
        b"",
    ]


def test_a_stray_nul_hides_no_source_but_a_binary_named_like_source_stays_hidden(tree):
    root = tree({"id.ts": b'const VIRTUAL = "\0id";', "clip.ts": b"G@\0\x10" * 100})
    assert walking.read_source(root, "id.ts") == b'const VIRTUAL = " id";'
    assert walking.read_source(root, "clip.ts") == b""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_source_and_rules_are_read_as_windows_saves_them(tree, encoding):
    files = {".ignore": "café.py\r\nb.py\r\n", "café.py": "x", "b.py": "x", "c.py": "é\r\n"}
    root = tree({name: text.encode(encoding) for name, text in files.items()})
    assert listed(root) == [".ignore", "c.py"]
    assert walking.read_source(root, "c.py") == "é\n".encode()


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        listed(tmp_path / "absent")
