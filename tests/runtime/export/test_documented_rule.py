import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from runtime.text import normalise

PIECES = [
    *"aAsSzZ09_-. \n'",
    "HTTP",
    "URLs",
    "Réponse",
    "e\u0301",
    "Straße",
    "ΟΔΟΣ",
    "İı",
    "Łódź",
    "Æ",
    "Ёж",
    "ＡＢｃ",
]
PIECES += ["設定", "がｶﾞ", "설정", "ไทย", "إِعدادات", "שָׁלוֹם", "सेटिंग", "🙂", "❤️", "™", "½", "ﬁ", "\u200b", "€"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_manuals_javascript_normalises_as_the_runtime_does():
    script = (Path(__file__).parents[3] / "examples/palette/normalise.js").read_text(encoding="utf-8")
    script = script.replace("export ", "")
    script += "console.log(JSON.stringify(JSON.parse(require('fs').readFileSync(0)).map(normalise)))"
    draw = random.Random(0)
    texts = ["".join(draw.choices(PIECES, k=draw.randrange(7))) for _ in range(3000)]
    output = subprocess.run(
        ["node", "-e", script], input=json.dumps(texts).encode(), capture_output=True, check=True
    )
    assert json.loads(output.stdout) == [normalise(text).decode() for text in texts]
