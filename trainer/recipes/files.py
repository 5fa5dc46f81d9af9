"""What the recipes share: reading a data set's rows, and writing a bundled model with its pin."""

import hashlib
import json
from pathlib import Path
from typing import Any

from formats.files import write_atomically


def json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_pinned(path: Path, content: bytes) -> None:
    """The model, and beside it its digest as `sha256sum` writes it."""
    write_atomically(path, content)
    pin = f"{hashlib.sha256(content).hexdigest()}  {path.name}\n"
    write_atomically(path.with_suffix(".sha256"), pin.encode())
