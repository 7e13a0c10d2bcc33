"""ONNX Runtime's WebGPU provider, on graphs written for it as an expert would export them."""
