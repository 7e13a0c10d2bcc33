"""Finds the f32 tensors in an ONNX file by walking its protobuf. Their values are stepped over, and never read."""

from collections.abc import Awaitable, Callable
from itertools import count

from vocoloco.types.arrays import Bytes
from vocoloco.weights.readers.header import Header, MalformedError, Span

# Field numbers in onnx.proto.
_MODEL_GRAPH = 7
_GRAPH_NODE, _GRAPH_INITIALIZER = 1, 5
_NODE_INPUT = 1
_TENSOR_DIMS, _TENSOR_TYPE, _TENSOR_NAME, _TENSOR_DATA = 1, 2, 8, 9
_FLOAT = 1
_WINDOW_BYTES = 16 << 10
_LONGEST_VARINT = 10

# Where each field's values lie, by its number.
Fields = dict[int, list[range]]


async def read_header(read: Callable[[int, int], Awaitable[Bytes]], size: int) -> Header:
    """An exporter drops the name of a weight that it has folded. Such a weight is also named after its bias.

    Where a batch norm was folded in, neither has a name. They are then `folded.0`, `folded.1` and so on, as they run.
    """
    file = _Protobuf(read, size)
    try:
        graph = await file.fields((await file.fields(range(size)))[_MODEL_GRAPH][0])
        header = dict(filter(None, [await _float_tensor(file, place) for place in graph[_GRAPH_INITIALIZER]]))
        folded = count()
        for node in graph[_GRAPH_NODE]:
            inputs = [await file.text(place) for place in (await file.fields(node)).get(_NODE_INPUT, [])]
            if len(inputs) == 3 and inputs[1] in header and inputs[2].endswith(".bias"):
                header.setdefault(inputs[2].removesuffix("bias") + "weight", header[inputs[1]])
            elif len(inputs) == 3 and all(name.startswith("onnx::Conv") and name in header for name in inputs[1:]):
                layer = f"folded.{next(folded)}"
                header |= {f"{layer}.weight": header[inputs[1]], f"{layer}.bias": header[inputs[2]]}
    except (IndexError, KeyError, ValueError) as error:
        raise MalformedError("is truncated, or is not an ONNX model") from error
    return header


async def _float_tensor(file: "_Protobuf", place: range) -> tuple[str, Span] | None:
    tensor = await file.fields(place)
    if (await file.varint(tensor[_TENSOR_TYPE][0].start))[0] != _FLOAT or _TENSOR_DATA not in tensor:
        return None
    shape = tuple([(await file.varint(size.start))[0] for size in tensor.get(_TENSOR_DIMS, [])])
    span = Span(tensor[_TENSOR_DATA][0].start, "F32", shape)
    if span.stop != tensor[_TENSOR_DATA][0].stop:
        raise ValueError("a tensor's shape and size disagree")
    return await file.text(tensor[_TENSOR_NAME][0]), span


class _Protobuf:
    """A file that is seen through a small window."""

    def __init__(self, read: Callable[[int, int], Awaitable[Bytes]], size: int) -> None:
        self._read = read
        self._size = size
        self._start, self._window = 0, b""

    async def fields(self, message: range) -> Fields:
        fields: Fields = {}
        position = message.start
        while position < message.stop:
            key, start = await self.varint(position)
            if key & 7 == 0:
                position = (await self.varint(start))[1]
            elif key & 7 == 2:
                length, start = await self.varint(start)
                position = start + length
            else:
                position = start + {1: 8, 5: 4}[key & 7]
            fields.setdefault(key >> 3, []).append(range(start, position))
        if position != message.stop:
            raise ValueError("a field runs past its message")
        return fields

    async def varint(self, start: int) -> tuple[int, int]:
        """Its value, and where it ends."""
        value = 0
        for index, byte in enumerate(await self._bytes(start, min(start + _LONGEST_VARINT, self._size))):
            value |= (byte & 0x7F) << (7 * index)
            if byte < 0x80:
                return value, start + index + 1
        raise ValueError("an endless varint")

    async def text(self, place: range) -> str:
        return (await self._bytes(place.start, place.stop)).decode()

    async def _bytes(self, start: int, stop: int) -> bytes:
        if start < stop and not self._start <= start < stop <= self._start + len(self._window):
            window = await self._read(start, max(stop, min(start + _WINDOW_BYTES, self._size)))
            self._start, self._window = start, bytes(window)
        return self._window[start - self._start : stop - self._start]
