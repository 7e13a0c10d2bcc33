"""Runs a graph on the WebGPU provider, with its inputs and outputs bound on the GPU."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from ..contest import ContestError
from .graph import Graph, as_model

PROVIDER = "WebGpuExecutionProvider"
_PROVIDER_OPTIONS = {"powerPreference": "high-performance", "validationMode": "disabled", "enableInt64": "1"}
_ERRORS_ONLY = 3


class GpuArray:
    """Python cannot allocate on this provider's device, so arrays get there and back through a graph that copies."""

    def __init__(self, values: np.ndarray) -> None:
        self._copier = _copier(values.dtype)
        self._binding = self._copier.io_binding()
        self._binding.bind_output("copy", "webgpu")
        self.write(values)
        self.value = self._binding.get_outputs()[0]
        self._binding.bind_ortvalue_output("copy", self.value)

    def write(self, values: np.ndarray) -> None:
        self._binding.bind_cpu_input("original", values)
        self._copier.run_with_iobinding(self._binding)

    def read(self) -> np.ndarray:
        """Waits for all the work that was queued before."""
        return np.asarray(self._binding.copy_outputs_to_cpu()[0])


class Session:
    """The first run captures the graph's commands, and later ones replay them."""

    def __init__(self, graph: Graph, shared: Mapping[str, str] | None = None) -> None:
        """`shared` names the input that an output overwrites."""
        self._session = _open(graph)
        self._binding = self._session.io_binding()
        self._arrays = {name: GpuArray(values) for name, values in graph.inputs.items()}
        for name, array in self._arrays.items():
            self._binding.bind_ortvalue_input(name, array.value)
        for name, zeros in graph.outputs.items():
            self._arrays[name] = self._arrays[shared[name]] if shared and name in shared else GpuArray(zeros)
            self._binding.bind_ortvalue_output(name, self._arrays[name].value)
        self._fence = GpuArray(np.zeros(1, np.float32))

    def write(self, name: str, values: np.ndarray) -> None:
        self._arrays[name].write(values)

    def submit(self) -> None:
        with _refusals():
            self._session.run_with_iobinding(self._binding)

    def run(self) -> None:
        self.submit()
        self._fence.read()

    def read(self, name: str) -> np.ndarray:
        return self._arrays[name].read()


def _open(graph: Graph) -> Any:
    layout = graph.settings.layout or "NHWC"
    with tempfile.TemporaryDirectory() as scratch, _refusals():
        graph.save(path := Path(scratch, "graph.onnx"))
        return _inference_session(path, enableGraphCapture="1", preferredLayout=layout)


@cache
def _copier(dtype: np.dtype[Any]) -> Any:
    kind = helper.np_dtype_to_tensor_dtype(dtype)
    original, copy = (helper.make_tensor_value_info(name, kind, None) for name in ("original", "copy"))
    graph = helper.make_graph([helper.make_node("Identity", ["original"], ["copy"])], "copier", [original], [copy])
    return _inference_session(as_model(graph).SerializeToString())


def _inference_session(model: Path | bytes, **provider_options: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _ERRORS_ONLY
    # A graph with any node that the provider lacks is refused, rather than run in part on the CPU.
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    # This provider silently ignores options that are passed beside its name.
    for name, value in (_PROVIDER_OPTIONS | provider_options).items():
        options.add_session_config_entry(f"ep.{PROVIDER.lower()}.{name}", value)
    return onnxruntime.InferenceSession(model, options, [PROVIDER], enable_fallback=False)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, errors.Fail, errors.NotImplemented, errors.RuntimeException, errors.EPFail) as error:
        raise ContestError(f"ONNX Runtime failed: {' '.join(str(error).split())}") from error
