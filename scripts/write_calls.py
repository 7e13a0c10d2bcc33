"""Writes web/calls.d.ts from the signatures in hosts/browser/calls, so that tsc checks the page against them.

A test fails while that file is out of date. With an argument, this writes to that path instead.
"""

import inspect
import json
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, get_type_hints, is_typeddict
from unittest.mock import MagicMock

# These exist only in a browser, and reading a signature calls nothing in them.
sys.modules.update(dict.fromkeys(("js", "pyodide", "pyodide.ffi", "vocoloco_bridge"), MagicMock()))

from vocoloco.hosts.browser import calls  # noqa: E402
from vocoloco.hosts.browser.interop import InTypeScript  # noqa: E402
from vocoloco.hosts.browser.job import Attachment, Events  # noqa: E402

TARGET = Path(__file__).resolve().parent.parent / "web" / "calls.d.ts"
_PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null", Any: "any"}
_PREAMBLE = """\
// Written by scripts/write_calls.py, from py/vocoloco/hosts/browser/calls. Change the Python, and run that.
import type * as Public from "./embedding.js";

export type Controls = Omit<Public.JobOptions, "model">;
export type Options<Name extends keyof Calls> = NonNullable<Parameters<Calls[Name]>[0]>;
export type Reply<Name extends keyof Calls> = ReturnType<Calls[Name]>;
export type Call = <Name extends keyof Calls>(name: Name, ...given: Parameters<Calls[Name]>) => Promise<Reply<Name>>;
"""


class Declarations:
    """Translates annotations, and keeps an interface for each dataclass or TypedDict that they mention."""

    def __init__(self) -> None:
        self.interfaces: dict[type, str] = {}

    def call(self, method: Callable[..., object]) -> str:
        hints = get_type_hints(method, include_extras=True)
        _self, job, *parameters = inspect.signature(method).parameters.values()
        options, fields, attachment = ["Controls"], [], ""
        for parameter in parameters:
            kind = self.type_of(hints[parameter.name])
            if parameter.kind is parameter.VAR_KEYWORD:
                options.append(kind)
            else:
                name = re.sub("_(.)", lambda letter: letter[1].upper(), parameter.name)
                fields.append(f"{name}{'' if parameter.default is parameter.empty else '?'}: {kind}")
        needs_options = any("?" not in field.partition(":")[0] for field in fields)
        for note in get_args(hints[job.name]):
            if isinstance(note, Events):
                fields.append(f"onEvent?: (event: {self.type_of(note.kind)}) => void")
            elif isinstance(note, Attachment):
                attachment = f", attachment{'?' if note.is_optional else ''}: {note.typescript}"
                needs_options |= not note.is_optional
        options += [f"{{ {'; '.join(fields)} }}"] if fields else []
        given = f"options{'' if needs_options else '?'}: {' & '.join(options)}{attachment}"
        return f"{_comment(method.__doc__, '  ')}  {method.__name__}({given}): {self.type_of(hints['return'])};\n"

    def type_of(self, hint: Any) -> str:
        origin, parts = get_origin(hint), get_args(hint)
        if origin is Annotated:
            return parts[1].spelling if isinstance(parts[1], InTypeScript) else self.type_of(parts[0])
        if origin is NotRequired:
            return self.type_of(parts[0])
        if origin is Literal:
            return " | ".join(map(json.dumps, parts))
        if origin in (Union, UnionType):
            return " | ".join(dict.fromkeys(map(self.type_of, parts)))
        if origin in (list, Sequence) or (origin is tuple and parts[-1] is ...):
            item = self.type_of(parts[0])
            return f"({item})[]" if " | " in item else f"{item}[]"
        if origin is tuple:
            return f"[{', '.join(map(self.type_of, parts))}]"
        if origin in (dict, Mapping):
            return f"Record<string, {self.type_of(parts[1])}>"
        if is_dataclass(hint) or is_typeddict(hint):
            return self._interface(hint)
        if hint not in _PLAIN:
            raise TypeError(f"The page cannot be told what {hint} is. Use a dataclass, a TypedDict or InTypeScript.")
        return _PLAIN[hint]

    def _interface(self, record: Any) -> str:
        name: str = record.__name__
        # TypeScript would merge the two without a word.
        assert all(other is record or other.__name__ != name for other in self.interfaces), f"two types are {name}"
        optional = getattr(record, "__optional_keys__", ())
        fields = "".join(
            f"  {field}{'?' if field in optional else ''}: {self.type_of(hint)};\n"
            for field, hint in get_type_hints(record, include_extras=True).items()
        )
        # A dataclass without a docstring is given its signature as one.
        help_text = None if (record.__doc__ or "").startswith(f"{name}(") else record.__doc__
        self.interfaces[record] = f"{_comment(help_text, '')}export interface {name} {{\n{fields}}}\n"
        return name


def _comment(docstring: str | None, indent: str) -> str:
    return f"{indent}/** {' '.join(docstring.split())} */\n" if docstring else ""


def _calls() -> Iterator[Callable[..., object]]:
    for found in pkgutil.iter_modules(calls.__path__):
        module = import_module(f"{calls.__name__}.{found.name}")
        for group in vars(module).values():
            if inspect.isclass(group) and group.__module__ == module.__name__ and group.__name__.endswith("Calls"):
                yield from (method for name, method in vars(group).items() if not name.startswith("_"))


def declarations() -> str:
    declared = Declarations()
    methods = "".join(map(declared.call, _calls()))
    interfaces = [declared.interfaces[record] for record in sorted(declared.interfaces, key=lambda kind: kind.__name__)]
    return "\n".join([_PREAMBLE, f"export interface Calls {{\n{methods}}}\n", *interfaces])


if __name__ == "__main__":
    (Path(sys.argv[1]) if sys.argv[1:] else TARGET).write_text(declarations(), encoding="utf-8", newline="\n")
