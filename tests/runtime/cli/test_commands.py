"""What every subcommand shares."""

import subprocess
import sys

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
def test_a_missing_extra_names_its_install_command(module, arguments, extra, tree):
    script = f"import sys; sys.modules[{module!r}] = None; from runtime.cli.main import main; exit(main())"
    folder = tree({"a.py": "def retry(): ...\n"})
    result = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=folder, capture_output=True, text=True
    )
    assert result.returncode == 1 and result.stderr.endswith(f"pip install '.[{extra}]'\n")
    assert "Traceback" not in result.stderr
