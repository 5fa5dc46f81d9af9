import os

import onnx
import pytest

import runtime


@pytest.fixture(scope="session")
def session_of(tmp_path_factory):
    """Export a model, check the file against the standard, and open it in onnxruntime."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    def export(model, **options):
        path = tmp_path_factory.mktemp("onnx") / "model.onnx"
        runtime.export_onnx(model, path, **options)
        onnx.checker.check_model(path, full_check=True)
        written = onnx.load(path)
        assert (written.ir_version, [(use.domain, use.version) for use in written.opset_import]) == (
            8,
            [("", 18)],
        )
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(path, settings)
        assert session.get_modelmeta().custom_metadata_map["riido.sha256"] == model.digest
        return session

    return export
