"""Running an ONNX graph on this thread alone, and without onnxruntime's telemetry."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported

from onnxruntime import InferenceSession, SessionOptions


def one_thread_session(graph: bytes | os.PathLike[str]) -> InferenceSession:
    """Callers divide their own work among threads or processes."""
    options = SessionOptions()
    options.intra_op_num_threads = 1
    return InferenceSession(graph, options, ["CPUExecutionProvider"])
