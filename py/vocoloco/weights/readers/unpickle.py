"""Finds the tensors that a PyTorch pickle describes, without running it.

A pickle is a program, and `pickle.loads` would import and call whatever it names. This interpreter knows only the
opcodes that build plain data, and four names, for which it makes inert records. It never recurses, and never
allocates by a number that it reads, so its time and memory follow the pickle's length.
"""

import pickletools
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from vocoloco.weights.readers.header import MalformedError


class _Global(Enum):
    DICTIONARY = "collections.OrderedDict"
    FLOATS = "torch.FloatStorage"
    COUNTERS = "torch.LongStorage"  # of batch norms, which are passed over
    TENSOR = "torch._utils._rebuild_tensor_v2"


@dataclass(frozen=True)
class Storage:
    key: str
    count: int


@dataclass(frozen=True)
class View:
    """A tensor as the pickle claims it to be. The offset and the strides count f32 values."""

    storage: Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


_LITERALS = frozenset(
    "BININT BININT1 BININT2 LONG1 BINFLOAT BINUNICODE SHORT_BINUNICODE BINSTRING SHORT_BINSTRING "
    "BINBYTES SHORT_BINBYTES".split()
)
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
# How many values an opcode takes from the stack. None is all since the last mark.
_TUPLES = {"TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3, "TUPLE": None}
_APPENDS = {"APPEND": 1, "APPENDS": None}
_SETS = {"SETITEM": 2, "SETITEMS": None}
_MAX_AXES = 8


def find_tensors(pickle: bytes) -> dict[str, View]:
    """Those under the key `state_dict`, or else those at the top."""
    try:
        machine = _Machine()
        for opcode, argument, _ in pickletools.genops(pickle):
            machine.run(opcode.name, argument)
        (saved,) = machine.stack
        return {name: view for name, view in saved.get("state_dict", saved).items() if isinstance(view, View)}
    except MalformedError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise MalformedError("has a damaged pickle, or one that is not a dictionary of tensors") from error


class _Machine:
    def __init__(self) -> None:
        self.stack: list[Any] = []
        self._marks: list[int] = []
        self._memo: dict[int, Any] = {}

    def run(self, opcode: str, argument: Any) -> None:
        stack = self.stack
        match opcode:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                self._marks.append(len(stack))
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                self._memo[len(self._memo) if argument is None else argument] = stack[-1]
            case "BUILD":
                stack.pop()  # an object's attributes, such as a state dictionary's _metadata
            case _ if opcode in _APPENDS:
                items = self._take(_APPENDS[opcode])
                stack[-1].extend(items)
            case _ if opcode in _SETS:
                items = self._take(_SETS[opcode])
                stack[-1].update(_named(items))
            case _:
                stack.append(self._value(opcode, argument))

    def _value(self, opcode: str, argument: Any) -> object:
        match opcode:
            case _ if opcode in _LITERALS:
                return argument
            case _ if opcode in _CONSTANTS:
                return _CONSTANTS[opcode]
            case _ if opcode in _TUPLES:
                return tuple(self._take(_TUPLES[opcode]))
            case "EMPTY_LIST" | "EMPTY_DICT":
                return [] if opcode == "EMPTY_LIST" else {}
            case "BINGET" | "LONG_BINGET":
                return self._memo[argument]
            case "GLOBAL":
                return _global(argument.replace(" ", "."))
            case "STACK_GLOBAL":
                return _global(".".join(self._take(2)))
            case "REDUCE":
                return _call(*self._take(2))
            case "BINPERSID":
                return _storage(self.stack.pop())
        raise MalformedError(f"was refused: its pickle uses the opcode {opcode}, which plain tensors do not need")

    def _take(self, count: int | None) -> list[Any]:
        start = self._marks.pop() if count is None else len(self.stack) - count
        if start < 0:
            raise IndexError(start)
        items, self.stack[start:] = self.stack[start:], []
        return items


def _named(items: list[Any]) -> Iterator[tuple[str, Any]]:
    """Only strings name tensors. Other keys are dropped unhashed, since hashing nested tuples can take for ever."""
    return ((key, value) for key, value in zip(items[::2], items[1::2], strict=True) if isinstance(key, str))


def _global(name: str) -> _Global:
    try:
        return _Global(name)
    except ValueError:
        raise MalformedError(
            f"was refused: its pickle names {name[:80]!r}, and only plain f32 tensors are read, so that no code is run"
        ) from None


def _call(function: object, arguments: object) -> object:
    match function, arguments:
        case _Global.DICTIONARY, ():
            return {}
        case _Global.TENSOR, (_Global.COUNTERS, *_):
            return None
        case _Global.TENSOR, (Storage() as storage, int(offset), tuple(shape), tuple(strides), *_):
            if len(shape) == len(strides) <= _MAX_AXES and all(type(size) is int for size in shape + strides):
                return View(storage, offset, shape, strides)
    raise ValueError("not a dictionary or a tensor")


def _storage(reference: object) -> Storage | _Global:
    match reference:
        case ("storage", _Global.COUNTERS, *_):
            return _Global.COUNTERS
        case ("storage", _Global.FLOATS, str(key), _, int(count)):
            return Storage(key, count)
    raise ValueError("not a storage")
