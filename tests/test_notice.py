"""The package's NOTICE credits what its models were made from."""

import re
import tomllib
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_source_is_named_or_in_a_list_that_is():
    notice = (ROOT / "NOTICE").read_text("utf-8")
    names = set(re.findall(r"[\w@/*-]+", notice))
    for pins in (ROOT / "trainer" / "recipes").glob("*/pins.toml"):
        if pins.relative_to(ROOT).as_posix() not in notice:
            packages = [name for table in tomllib.loads(pins.read_text()).values() for name in table]
            assert [name for name in packages if not any(fnmatch(name, each) for each in names)] == []
