"""Building an ONNX graph and running one, for the exports, the neural base and the teacher."""
