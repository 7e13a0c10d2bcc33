"""A speech option is declared once, as an annotated field of a dataclass:

    top_k: Annotated[int, Range(1, 65536), "Draw from this many of the likeliest codes."] = 30

The command's flags, the page's fields and the API's checks follow from that. `scripts/write_options.py` writes the
libraries' types and the reference table.
"""

from dataclasses import dataclass, fields
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from vocoloco.types.errors import InputError


class Range(NamedTuple):
    lowest: float
    highest: float


@dataclass(frozen=True)
class Option:
    name: str
    kind: type
    default: Any
    help: str
    range: Range | None = None
    choices: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")

    @property
    def description(self) -> str:
        """The help, with the range and the default."""
        facts = [f"{self.range.lowest} to {self.range.highest}"] if self.range and self.range.highest < 1e6 else []
        facts += [] if self.default in (None, "") or self.kind is bool else [f"{self.default} by default"]
        return f"{self.help} It is {', and '.join(facts)}." if facts else self.help

    def require(self, value: object) -> None:
        """None stands for an option that is not given."""
        if self.choices and value not in self.choices:
            *most, last = self.choices
            raise InputError(f"Unknown {self.label} {value!r}. Choose {', '.join(most)} or {last}.")
        if value is not None and self.kind is str and not isinstance(value, str):
            raise InputError(f"The {self.label} is a {type(value).__name__}. Give a string.")
        if value is not None and self.range:
            kind, noun = (Integral, "a whole number") if self.kind is int else (Real, "a number")
            lowest, highest = self.range
            if not (isinstance(value, kind) and lowest <= value <= highest):  # type: ignore[operator]
                raise InputError(f"The {self.label} is {value!r}. Give {noun} from {lowest} to {highest}.")


def options_of(settings: Any) -> dict[str, Option]:
    """The annotated fields of a dataclass, by name. An instance gives its values as their defaults."""
    options = {}
    for field in fields(settings):
        if notes := getattr(field.type, "__metadata__", None):
            kind = get_args(field.type)[0]
            kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
            choices = get_args(kind) if get_origin(kind) is Literal else ()
            *limits, text = notes
            default, bounds = getattr(settings, field.name), limits[0] if limits else None
            options[field.name] = Option(field.name, str if choices else kind, default, text, bounds, choices)
    return options
