import json

import numpy as np
import pytest

from runtime import InputError
from trainer.encoder.teacher import Teacher

onnx = pytest.importorskip("onnx")
pytest.importorskip("tokenizers")

TABLE = np.array([[1, 1, 1], [3, 0, 0], [0, 4, 0]], np.float32)


def write_teacher(folder, table=TABLE, *, pooled=False, files=None):
    """It reads `a` and `b` as the last two rows of the table, which it keeps in a file beside its graph."""
    helper, types = onnx.helper, onnx.TensorProto
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["states"])]
    outputs = [helper.make_tensor_value_info("states", types.FLOAT, [None, None, 3])]
    if pooled:
        nodes.append(helper.make_node("ReduceMax", ["states"], ["sentence_embedding"], axes=[1], keepdims=0))
        outputs.append(helper.make_tensor_value_info("sentence_embedding", types.FLOAT, [None, 3]))
    inputs = [helper.make_tensor_value_info("input_ids", types.INT64, [None, None])]
    graph = helper.make_graph(
        nodes, "teacher", inputs, outputs, [onnx.numpy_helper.from_array(table, "table")]
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    (folder / "1_Pooling").mkdir(parents=True)
    onnx.save(
        model, folder / "model.onnx", save_as_external_data=True, location="model.onnx_data", size_threshold=0
    )
    words = {"type": "WordLevel", "vocab": {"?": 0, "a": 1, "b": 2}, "unk_token": "?"}
    tokenizer = {"model": words, "pre_tokenizer": {"type": "Whitespace"}}
    for name, content in {"tokenizer.json": tokenizer, **(files or {})}.items():
        (folder / name).write_text(json.dumps(content))
    return str(folder)


def assert_points(teacher, direction):
    vector = Teacher(teacher).embed(["a b b"])[0]
    assert vector == pytest.approx(direction / np.linalg.norm(direction), abs=1e-3)


def test_teachers_that_differ_only_in_their_weight_files_share_no_vectors(tmp_path):
    one, other = write_teacher(tmp_path / "one"), write_teacher(tmp_path / "other", -TABLE)
    assert (tmp_path / "one/model.onnx").read_bytes() == (tmp_path / "other/model.onnx").read_bytes()
    assert_points(one, [3, 8, 0])
    assert_points(other, [-3, -8, 0])


def test_a_teacher_pools_as_it_says(tmp_path):
    for number, (config, direction) in enumerate(
        [
            ({"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}, [3, 8, 0]),
            ({"pooling_mode_mean_tokens": False, "pooling_mode_cls_token": True}, [1, 0, 0]),
            ({"pooling_mode_max_tokens": True}, [3, 4, 0]),
            ({"pooling_mode_weightedmean_tokens": True}, [3, 20, 0]),
            ({"pooling_mode_lasttoken": True}, [0, 1, 0]),
            ({"pooling_mode": "cls"}, [1, 0, 0]),
        ]
    ):
        assert_points(
            write_teacher(tmp_path / str(number), files={"1_Pooling/config.json": config}), direction
        )
    assert_points(write_teacher(tmp_path / "pooled", pooled=True), [3, 4, 0])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"modules.json": [{"type": "sentence_transformers.models.Dense"}]}, "lacks its Dense module"),
        ({"1_Pooling/config.json": {"pooling_mode": "median"}}, "its pooling is"),
    ],
)
def test_a_teacher_that_cannot_be_followed_is_refused(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        Teacher(write_teacher(tmp_path / "teacher", files=files))


@pytest.mark.parametrize("name", ["model.onnx", "model.onnx_data", "tokenizer.json"])
def test_a_cut_or_missing_file_is_refused(tmp_path, name):
    teacher, file = write_teacher(tmp_path / "teacher"), tmp_path / "teacher" / name
    file.write_bytes(file.read_bytes()[:20])
    with pytest.raises(InputError, match="does not run as a sentence encoder"):
        Teacher(teacher)
    file.unlink()
    with pytest.raises(InputError, match=f"found no {name}"):
        Teacher(teacher)


def test_a_cut_download_is_an_error_that_names_the_file(monkeypatch):
    class Cut(Exception):
        """As the HTTP client's errors, it is no OSError."""

    def download(model, name):
        raise Cut("peer closed connection")

    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", download)
    with pytest.raises(InputError, match=r"could not download onnx/model_quantized\.onnx .*peer closed"):
        Teacher("someone/teacher")
