import onnx
import pytest

import runtime
from runtime.onnx.session import one_thread_session


@pytest.fixture(scope="session")
def session_of(tmp_path_factory):
    """Export a model, check the file against the standard, and open it in onnxruntime."""

    def export(model, **options):
        path = tmp_path_factory.mktemp("onnx") / "model.onnx"
        runtime.export_onnx(model, path, **options)
        onnx.checker.check_model(path, full_check=True)
        written = onnx.load(path)
        assert (written.ir_version, [(use.domain, use.version) for use in written.opset_import]) == (
            8,
            [("", 18)],
        )
        session = one_thread_session(path)
        assert session.get_modelmeta().custom_metadata_map["riido.sha256"] == model.digest
        return session

    return export
