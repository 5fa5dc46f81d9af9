"""Who may vouch for a model, and agreement with the real minisign."""

import base64
import hashlib
import os
import pickle
import shutil
import subprocess

import pytest

import runtime
from formats import container
from formats.files import write_atomically
from formats.minisign import SecretKey
from formats.tensor import Tensor

BODY = {"features": ["bm25"], "weights": Tensor.from_array("fp32", [1]).to_map(), "scale": 1.0, "floor": 0.0}
FILE = container.pack("ranker", 1, BODY)
KEY, STRANGER = SecretKey.generate(), SecretKey.generate()
needs_minisign = pytest.mark.skipif(not shutil.which("minisign"), reason="minisign is not installed")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.riido").write_bytes(FILE)
    (tmp_path / "m.riido.minisig").write_bytes(KEY.sign(FILE))
    (tmp_path / "team.pub").write_bytes(KEY.public.to_bytes())
    (tmp_path / "stranger.pub").write_bytes(STRANGER.public.to_bytes())
    return tmp_path


def test_a_key_may_be_a_file_its_line_or_one_of_several(folder):
    line = KEY.public.to_bytes().decode().split()[-1]
    for given in ("team.pub", folder / "team.pub", line, ["stranger.pub", "team.pub"]):
        assert runtime.load("m.riido", public_key=given).trust == f"signed by {KEY.public.name}"


def test_a_key_and_signature_saved_on_windows_work(folder):
    for name in ("team.pub", "m.riido.minisig"):
        (folder / name).write_bytes(b"\xef\xbb\xbf" + (folder / name).read_bytes().replace(b"\n", b"\r\n"))
    assert runtime.load("m.riido", public_key="team.pub").kind == "ranker"


def test_the_environment_is_trusted_unless_a_key_is_given(monkeypatch):
    monkeypatch.setenv("RIIDO_PUBLIC_KEY", os.pathsep.join(["stranger.pub", "team.pub"]))
    assert runtime.load("m.riido").kind == "ranker"
    with pytest.raises(runtime.TrustError, match="not trusted"):
        runtime.load("m.riido", public_key="stranger.pub")


def test_a_key_that_lies_beside_the_model_is_not_trusted():
    with pytest.raises(runtime.TrustError, match=f"{KEY.public.name}, which is not trusted"):
        runtime.load("m.riido")


def test_an_unsigned_file_needs_a_pin_or_explicit_consent():
    os.remove("m.riido.minisig")
    with pytest.raises(runtime.TrustError, match="no signature"):
        runtime.load("m.riido", public_key="team.pub")
    assert runtime.load("m.riido", sha256=hashlib.sha256(FILE).hexdigest().upper()).trust == "pinned"
    assert runtime.load("m.riido", unverified=True).trust == "unverified"


@pytest.mark.parametrize("source", ["m.riido", "code"])
@pytest.mark.parametrize("pin", ["0" * 64, ""])
def test_a_wrong_pin_is_refused_whatever_else_is_given(source, pin):
    with pytest.raises(runtime.TrustError, match="SHA-256"):
        runtime.load(source, sha256=pin, unverified=True)


def test_every_altered_byte_fails_the_signature(folder):
    for place in range(len(FILE)):
        (folder / "m.riido").write_bytes(FILE[:place] + bytes([FILE[place] ^ 1]) + FILE[place + 1 :])
        with pytest.raises(runtime.TrustError, match="altered"):
            runtime.load("m.riido", public_key="team.pub")


def legacy(lines):
    return [lines[0], base64.b64encode(b"Ed" + base64.b64decode(lines[1])[2:]), *lines[2:]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [*lines[:2], lines[2] + b"!", lines[3]], "altered"),
        (lambda lines: lines[:2], "four lines"),
        (lambda lines: [lines[0], b"?", *lines[2:]], "not base64"),
        (legacy, "prehashed"),
    ],
)
def test_a_damaged_signature_is_refused(folder, change, message):
    (folder / "m.riido.minisig").write_bytes(b"\n".join(change(KEY.sign(FILE).splitlines())))
    with pytest.raises(runtime.TrustError, match=message):
        runtime.load("m.riido", public_key="team.pub")


def test_limits_hold_for_a_signed_file(folder):
    file = container.frame(b"\x82\xa1a\1\xa1a\2")
    (folder / "m.riido").write_bytes(file)
    (folder / "m.riido.minisig").write_bytes(KEY.sign(file))
    with pytest.raises(runtime.FormatError, match="duplicate"):
        runtime.load("m.riido", public_key="team.pub")


def test_an_oversized_file_is_refused_unread(folder):
    os.truncate("m.riido", 10**10)
    with pytest.raises(runtime.FormatError, match="limit of 16,000,000"):
        runtime.load("m.riido", unverified=True)


def test_a_secret_key_given_as_public_is_not_echoed():
    line = KEY.to_bytes().decode().split()[-1]
    with pytest.raises(runtime.TrustError) as refusal:
        runtime.load("m.riido", public_key=line)
    assert line[-40:] not in str(refusal.value)


def test_a_file_named_like_a_bundled_model_is_not_loaded(folder):
    (folder / "code").write_bytes(FILE)
    assert runtime.load("code").trust == "bundled"


def test_a_pickled_model_keeps_its_identity():
    model = runtime.load("m.riido", public_key="team.pub")
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.digest, copy.trust, copy.coefficients) == (model.digest, model.trust, model.coefficients)


def test_keygen_then_sign_then_verify_needs_no_flags(run, folder):
    assert run("riido-train", "sign", "m.riido").returncode == 1
    assert run("riido-train", "keygen").returncode == 0
    assert run("riido-train", "sign", "m.riido").returncode == 0
    assert "signed by" in run("riido", "verify", "m.riido").stdout


def test_a_secret_key_is_private_and_never_overwritten(run, folder):
    run("riido-train", "keygen", "-o", "mine.key")
    secret = (folder / "mine.key").read_bytes()
    assert (folder / "mine.key").stat().st_mode & 0o777 == 0o600
    assert "never overwritten" in run("riido-train", "keygen", "-o", "mine.key").stderr
    assert (folder / "mine.key").read_bytes() == secret


def test_a_failed_write_leaves_the_old_file_and_no_litter(folder):
    def failing():
        yield b"half"
        raise OSError(28, "No space left on device")

    before = sorted(os.listdir())
    with pytest.raises(runtime.RiidoError, match="No space"):
        write_atomically("m.riido", failing())
    assert (folder / "m.riido").read_bytes() == FILE and sorted(os.listdir()) == before


def minisign(*arguments):
    subprocess.run(["minisign", *arguments], check=True, capture_output=True, stdin=subprocess.DEVNULL)


@needs_minisign
def test_minisign_verifies_our_signature_and_signs_with_our_key(folder):
    minisign("-Vm", "m.riido", "-p", "team.pub")
    (folder / "team.key").write_bytes(STRANGER.to_bytes())
    minisign("-Sm", "m.riido", "-s", "team.key")
    assert runtime.load("m.riido", public_key="stranger.pub").trust == f"signed by {STRANGER.public.name}"


@needs_minisign
def test_we_verify_minisigns_signature_and_sign_with_its_key(run):
    minisign("-G", "-W", "-p", "their.pub", "-s", "their.key")
    minisign("-Sm", "m.riido", "-s", "their.key")
    assert runtime.load("m.riido", public_key="their.pub").kind == "ranker"
    assert run("riido-train", "sign", "m.riido", "--key", "their.key").returncode == 0
    minisign("-Vm", "m.riido", "-p", "their.pub")
