"""Finds the f32 tensors in an ONNX file by walking its protobuf, without copying them."""

from collections.abc import Iterator

from vocoloco.arrays import Bytes
from vocoloco.weights.header import Header, MalformedError, Span

# Field numbers in onnx.proto.
_MODEL_GRAPH = 7
_GRAPH_NODE, _GRAPH_INITIALIZER = 1, 5
_NODE_INPUT = 1
_TENSOR_DIMS, _TENSOR_TYPE, _TENSOR_NAME, _TENSOR_DATA = 1, 2, 8, 9
_FLOAT = 1

Fields = dict[int, list[range]]


def read_header(data: Bytes) -> Header:
    """An exporter drops the name of a weight that it has folded. Such a weight is named after its bias."""
    try:
        graph = _fields(data, _fields(data, range(len(data)))[_MODEL_GRAPH][0])
        header = dict(_float_tensors(data, graph[_GRAPH_INITIALIZER]))
        for node in graph[_GRAPH_NODE]:
            inputs = [_text(data, place) for place in _fields(data, node).get(_NODE_INPUT, [])]
            if len(inputs) == 3 and inputs[1].startswith("onnx::Conv") and inputs[2].endswith(".bias"):
                header[inputs[2].removesuffix("bias") + "weight"] = header[inputs[1]]
    except (IndexError, KeyError, ValueError) as error:
        raise MalformedError("is truncated, or is not an ONNX model") from error
    return header


def _float_tensors(data: Bytes, places: list[range]) -> Iterator[tuple[str, Span]]:
    for place in places:
        tensor = _fields(data, place)
        if _varint(data, tensor[_TENSOR_TYPE][0].start)[0] == _FLOAT and _TENSOR_DATA in tensor:
            shape = tuple(_varint(data, size.start)[0] for size in tensor.get(_TENSOR_DIMS, []))
            span = Span(tensor[_TENSOR_DATA][0].start, "F32", shape)
            if span.stop != tensor[_TENSOR_DATA][0].stop:
                raise ValueError("a tensor's shape and size disagree")
            yield _text(data, tensor[_TENSOR_NAME][0]), span


def _fields(data: Bytes, message: range) -> Fields:
    """Where each field's values lie."""
    fields: Fields = {}
    position = message.start
    while position < message.stop:
        key, start = _varint(data, position)
        if key & 7 == 0:
            position = _varint(data, start)[1]
        elif key & 7 == 2:
            length, start = _varint(data, start)
            position = start + length
        else:
            position = start + {1: 8, 5: 4}[key & 7]
        fields.setdefault(key >> 3, []).append(range(start, position))
    if position != message.stop:
        raise ValueError("a field runs past its message")
    return fields


def _varint(data: Bytes, start: int) -> tuple[int, int]:
    value = 0
    for index in range(10):
        value |= (data[start + index] & 0x7F) << (7 * index)
        if data[start + index] < 0x80:
            return value, start + index + 1
    raise ValueError("an endless varint")


def _text(data: Bytes, place: range) -> str:
    return str(data[place.start : place.stop], "utf-8")
