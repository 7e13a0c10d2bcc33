"""Dataclasses to and from JSON. What is read is checked against the annotations, since it may be anyone's file."""

import json
import math
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

Record = TypeVar("Record")


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=vars)


def from_plain(kind: type[Record], value: object) -> Record:
    """Raises TypeError if `value` has another shape. A missing field takes its default, so fields can be added."""
    record: Record = _reader(kind)(value)  # type: ignore[arg-type]
    return record


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return lambda value: value
    if is_dataclass(kind) and isinstance(kind, type):
        fields = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        return lambda value: kind(
            **{name: fields[name](item) for name, item in _a(dict, value).items() if name in fields}
        )
    if origin is Literal:
        return lambda value: value if value in parts else _refuse(value)
    if origin is UnionType:  # only ever `X | None`
        read = _reader(parts[0])
        return lambda value: None if value is None else read(value)
    if origin is tuple:
        read = _reader(parts[0])
        return lambda value: tuple(map(read, _a(list, value)))
    if origin is dict:
        read = _reader(parts[1])
        return lambda value: {name: read(item) for name, item in _a(dict, value).items()}
    if kind is float:
        return lambda value: value if math.isfinite(value) else _refuse(value)
    return lambda value: _a(kind, value)


def _a(kind: type, value: Any) -> Any:
    return value if isinstance(value, kind) else _refuse(value)


def _refuse(value: object) -> None:
    raise TypeError(f"{str(value)[:40]!r} does not belong there")
