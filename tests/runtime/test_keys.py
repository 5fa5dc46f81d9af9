"""Keys as people pass them, rightly or not."""

import base64
import textwrap

import pytest

import runtime
from formats.minisign import PublicKey, SecretKey
from runtime.cli.main import main as riido
from trainer.cli import main as riido_train
from trainer.signing import find_secret_key

KEY = SecretKey.generate()
FILE = KEY.to_bytes().decode()
LINE = FILE.split()[-1]
FLATTENED = [FILE.replace("\n", end) for end in (" ", "\\n", "\\r\\n", "")]
MANGLED = [
    f"'{FILE}'",
    LINE[1:],
    LINE[:-9],
    " ".join(textwrap.wrap(LINE, 64)),
    base64.b64encode(FILE.encode()).decode(),
]


def holds_secret(message):
    secrets = LINE[84:124], MANGLED[-1][190:240]
    return any(secret[start : start + 12] in message for secret in secrets for start in range(25))


@pytest.mark.parametrize("text", [FILE, LINE, *FLATTENED], ids=range(6))
def test_a_key_that_lost_its_line_breaks_still_signs(monkeypatch, text):
    monkeypatch.setenv("RIIDO_SECRET_KEY", text)
    assert find_secret_key().public == KEY.public


@pytest.mark.parametrize("text", [FILE, LINE, *FLATTENED, *MANGLED], ids=range(11))
def test_no_message_holds_a_secret_key(tmp_path, monkeypatch, capsys, text):
    monkeypatch.chdir(tmp_path)
    for main, words in [
        (riido, [text]),
        (riido, ["verify", text]),
        (riido, ["verify", "code", "--key", text]),
        (riido, ["verify", "code", "--sha256", text]),
        (riido, ["search", "a.txt", "a", "--limit", text]),
        (riido_train, ["keygen", "-o", text]),
        (riido_train, ["sign", "a.riido", "--key", text]),
        (riido_train, ["sign", "a.riido", "--key", *text.split()]),
    ]:
        try:
            assert main(words) == 1
        except SystemExit as usage:
            assert usage.code == 2
        assert not holds_secret("".join(capsys.readouterr()))
    with pytest.raises(runtime.RiidoError) as refusal:
        runtime.load(text)
    assert not holds_secret(str(refusal.value))


def test_a_key_file_s_second_line_is_its_key():
    other = SecretKey.generate()
    assert PublicKey.parse(KEY.public.to_bytes() + other.public.to_bytes()) == KEY.public
    assert SecretKey.parse(KEY.to_bytes() + b"rotated in May\n").public == KEY.public


def test_a_mistyped_path_is_named():
    with pytest.raises(runtime.InputError, match=r"team\.key"):
        find_secret_key("/Users/alice/Documents/projects/search/keys/team.key")
