"""Turns a template in web/wgsl into WGSL, and learns its bindings and parameters from the text.

Templates are Jinja, with `#if` and `#for` as line statements. `@bind` stands for the next binding, and
`views("x")` for the parameters `x_start` and `x_stride`, which say where in its buffer a tensor's rows lie.
`nested("f32", 2, 3)` is the type of an array that is indexed as `[2][3]`.
"""

import re
import struct
from dataclasses import dataclass
from functools import cache

import jinja2

from vocoloco.storage.assets import WEB

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(WEB / "wgsl"),
    line_statement_prefix="#",
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
)
_STORAGE = re.compile(r"@bind var<storage, (read|read_write)> (\w+)")
_PARAMS = re.compile(r"struct Params \{(.*?)\}", re.DOTALL)
_FIELD = re.compile(r"^\s*(\w+?)(?:_(start|stride))?: (u32|f32)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Kernel:
    name: str
    source: str
    buffers: tuple[str, ...]
    access: str
    fields: tuple[tuple[str, str], ...]  # (argument, ""), or (tensor argument, "start" or "stride")
    layout: struct.Struct


def _views(*tensors: str) -> str:
    return "\n    ".join(f"{tensor}_{part}: u32," for tensor in tensors for part in ("start", "stride"))


def _nested(element: str, *sizes: int) -> str:
    return f"array<{_nested(element, *sizes[1:])}, {sizes[0]}>" if sizes else element


@cache
def kernel(name: str, **options: object) -> Kernel:
    """Options are compiled in. Lengths never are: they are parameters, so a new one compiles nothing."""
    text = _TEMPLATES.get_template(f"{name}.wgsl").render(options, views=_views, nested=_nested)
    storage = _STORAGE.findall(text)
    fields = _FIELD.findall(_PARAMS.findall(text)[0])

    source = text.replace("@bind var<uniform>", "@group(0) @binding(0) var<uniform>")
    for number in range(1, len(storage) + 1):
        source = source.replace("@bind var", f"@group(0) @binding({number}) var", 1)
    return Kernel(
        name=name,
        source=source,
        buffers=tuple(buffer for _, buffer in storage),
        access="u" + "".join("r" if mode == "read" else "w" for mode, _ in storage),
        fields=tuple((name, part) for name, part, _ in fields),
        layout=struct.Struct("<" + "".join("I" if kind == "u32" else "f" for _, _, kind in fields)),
    )
