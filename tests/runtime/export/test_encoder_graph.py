import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import runtime
from formats.container import pack
from runtime.text.analysers import ANALYSERS
from tests.runtime.encoder.test_encoder import KNOWN, SHAPES, TEXTS, load, random_body

WORDS = st.sampled_from([*KNOWN, *TEXTS[:5], "Настройки", "設定", "إعدادات", "सेटिंग"]) | st.text(max_size=12)
BATCHES = st.lists(
    st.tuples(st.lists(WORDS, max_size=8).map(" ".join), st.booleans()), min_size=1, max_size=5
)


def encode(session, texts, is_query):
    version = int(session.get_modelmeta().custom_metadata_map["riido.feature_version"])
    rows = [ANALYSERS[version].normalise(text) for text in texts]
    matrix = np.zeros((len(rows), max(map(len, rows), default=0)), np.uint8)
    for line, row in zip(matrix, rows, strict=True):
        line[: len(row)] = list(row)
    return session.run(["vectors"], {"text": matrix, "query": np.array(is_query, bool)})[0]


@pytest.fixture(scope="module", params=[*SHAPES, ("int8", 32, 32, 9, [])], ids=str)
def exported(request, session_of):
    encoder = load(random_body(*request.param))
    return encoder, session_of(encoder)


@settings(max_examples=30)
@given(BATCHES)
@example([("", False)])
@example([("", True), ("?", False), (TEXTS[-1], False), (TEXTS[-1], True), ("read " * 5000, False)])
def test_vectors_equal_the_runtimes(exported, batch):
    encoder, session = exported
    expected = np.concatenate([encoder.encode([text], query=query) for text, query in batch])
    found = encode(session, *zip(*batch, strict=True))
    np.testing.assert_allclose(found, expected, atol=1e-5, rtol=0)


def test_the_nearest_text_is_the_runtimes(exported):
    encoder, session = exported
    queries = ["config", "write a file", "profle", "설정"]
    found = encode(session, queries, [True] * 4) @ encode(session, TEXTS, [False] * len(TEXTS)).T
    expected = encoder.encode(queries, query=True) @ encoder.encode(TEXTS).T
    assert found.argmax(axis=1).tolist() == expected.argmax(axis=1).tolist()


def test_an_empty_batch_gives_no_rows(exported):
    encoder, session = exported
    assert encode(session, [], []).shape == (0, encoder.width)


@pytest.mark.parametrize("precision", ["ternary", "int8"])
def test_tables_stay_packed(precision, tmp_path):
    encoder = load(random_body(precision, 64, 64, 400, [f"word{number}" for number in range(2000)]))
    runtime.export_onnx(encoder, tmp_path / "model.onnx")
    assert (tmp_path / "model.onnx").stat().st_size < encoder.nbytes + 16_000


def test_the_smallest_bundled_encoder_stays_small_and_agrees(session_of, tmp_path):
    runtime.export_onnx("labels-32k", tmp_path / "model.onnx")
    assert (tmp_path / "model.onnx").stat().st_size < 64_000
    encoder = runtime.load("labels-32k")
    found = encode(session_of(encoder), TEXTS, [False] * len(TEXTS))
    np.testing.assert_allclose(found, encoder.encode(TEXTS), atol=1e-5, rtol=0)


def test_the_command_needs_trust_and_spares_the_model(run, tmp_path):
    (tmp_path / "menu.riido").write_bytes(pack("encoder", 1, random_body()))
    assert run("riido", "export-onnx", "menu.riido", cwd=tmp_path).returncode == 1
    assert not (tmp_path / "menu.onnx").exists()
    arguments = ["riido", "export-onnx", "menu.riido", "--unverified"]
    assert "is not an .onnx file" in run(*arguments, "-o", "menu.riido", cwd=tmp_path).stderr
    assert run(*arguments, cwd=tmp_path).stdout.startswith("menu.onnx: ")


def test_a_lexicon_is_refused_with_the_way_on(tmp_path):
    with pytest.raises(runtime.InputError, match=r"Lexicon\.translate"):
        runtime.export_onnx("lexicon", tmp_path / "model.onnx")
