import os
import random
import shutil
import subprocess

import pytest

from runtime import InputError
from runtime.repo import walking


def listed(root):
    return sorted(path for path, _ in walking.walk(root))


@pytest.mark.skipif(not shutil.which("git"), reason="Git is the reference")
def test_ignore_rules_agree_with_git(tree):
    names = ["a", "b.log", "build", "x y"]
    folders = ["", "src/", "src/out/", "out/", "out/src/", "docs.log/"]
    root = tree({folder + name: "text" for folder in folders for name in names})
    subprocess.run(["git", "init", "-q", root], check=True)
    parts = [
        *names,
        "*",
        "*.log",
        "**",
        "src",
        "out",
        "?",
        "[a-c]*",
        "[",
        "#a",
        "[!a]",
        "[[:lower:]]",
        "*u*d",
        "x\\ y",
    ]
    draw = random.Random(1)

    def pattern():
        body = "/".join(draw.choices(parts, k=draw.choice([1, 1, 2, 3])))
        return (
            draw.choice(["", "", "!"]) + draw.choice(["", "", "/"]) + body + draw.choice(["", "", "/", " "])
        )

    for _ in range(150):
        files = [".gitignore", "src/.gitignore", ".git/info/exclude"]
        rules = {file: draw.choice(["\n", "\r\n"]).join(pattern() for _ in range(3)) for file in files}
        tree(rules)
        command = ["git", "ls-files", "-z", "--others", "--exclude-standard"]
        expected = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.split("\0")[:-1]
        assert listed(root) == sorted(expected), rules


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
    [".env", ".env.local", "prod.env", "id_rsa", "tls/server.KEY", "config/secrets.yml", "credentials.json",
     "client_secret_1.json", ".npmrc", ".aws/config", "prod.tfvars", ".git/config", "node_modules/a.js"],
)  # fmt: skip
def test_secrets_and_tool_folders_are_not_listed(tree, path):
    assert listed(tree({path: "x", "secrets.py": "x", "token.go": "x"})) == ["secrets.py", "token.go"]


def test_links_pipes_environments_and_large_files_are_not_listed(tree, tmp_path):
    root = tree({"a.py": "x", "big.py": "x" * 1_000_001, "env/pyvenv.cfg": "x", "env/lib/b.py": "x"})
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


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        listed(tmp_path / "absent")
