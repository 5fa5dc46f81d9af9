import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from runtime.text.analysers import ANALYSERS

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
PIECES += ["достопримечательность"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("version", ANALYSERS)
def test_the_manuals_javascript_normalises_as_the_runtime_does(version):
    script = (Path(__file__).parents[3] / "examples/node/normalise.js").read_text(encoding="utf-8")
    script = script.replace("export ", "")
    script += "const texts = JSON.parse(require('fs').readFileSync(0));"
    script += f"console.log(JSON.stringify(texts.map((text) => normalise(text, {version}))))"
    draw = random.Random(0)
    texts = ["".join(draw.choices(PIECES, k=draw.randrange(7))) for _ in range(3000)]
    output = subprocess.run(
        ["node", "-e", script], input=json.dumps(texts).encode(), capture_output=True, check=True
    )
    assert json.loads(output.stdout) == [ANALYSERS[version].normalise(text).decode() for text in texts]
