"""Small helpers for calling JavaScript."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import js
from pyodide.ffi import JsException, to_js


@dataclass(frozen=True)
class InTypeScript:
    """Annotates what Python has no type for, for scripts/write_calls.py."""

    spelling: str


def to_javascript(value: object) -> Any:
    """A copy made of plain objects, arrays and typed arrays, which can be posted to the page. Dataclasses too."""
    return to_js(
        value,
        dict_converter=js.Object.fromEntries,
        default_converter=lambda record, convert, _cache: convert(vars(record)),
        create_pyproxies=False,
    )


@contextmanager
def translated(make_error: Callable[[Any], Exception]) -> Iterator[None]:
    """Raises a JavaScript error as one of ours."""
    try:
        yield
    except JsException as error:
        raise make_error(error) from error


def is_blob(given: Any) -> bool:
    return bool(js.Blob.prototype.isPrototypeOf(given))


def is_named(error: Any, name: str) -> bool:
    """Pyodide takes a DOMException without a stack for no error at all, and only quotes it in one of its own."""
    return bool(error.name == name or f'"{name}:' in error.message)


class ignoring:  # noqa: N801 (named like contextlib.suppress)
    """Suppresses the JavaScript errors of some names."""

    def __init__(self, *names: str) -> None:
        self._names = names

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: Any, _traceback: object) -> bool:
        return isinstance(error, JsException) and any(is_named(error, name) for name in self._names)
