"""What every subcommand shares."""

import os

import pytest

from runtime.cli import main as riido
from trainer import cli as riido_train


@pytest.mark.parametrize(
    ("program", "command"), [(program, name) for program in (riido, riido_train) for name in program.COMMANDS]
)
def test_help_has_an_example(program, command, capsys):
    with pytest.raises(SystemExit):
        program.main([command, "--help"])
    assert f" {command}" in capsys.readouterr().out.partition("example:")[2]


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("tree_sitter", ["code", "retry"], "repo"),
        ("tree_sitter_python", ["code", "retry"], "repo"),
        ("onnx", ["export-onnx", "labels-32k"], "onnx"),
        ("mcp", ["mcp"], "mcp"),
    ],
)
def test_a_missing_extra_names_its_install_command(
    module, arguments, extra, tree, tmp_path, run, monkeypatch
):
    (tmp_path / f"{module}.py").write_text(f"raise ModuleNotFoundError('No module named {module}')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)  # for the parser's process too
    result = run("riido", *arguments, cwd=tree({"a.py": "def retry(): ...\n"}))
    assert result.returncode == 1 and result.stderr.endswith(f"pip install '.[{extra}]'\n")
    assert "Traceback" not in result.stderr
