"""Lists the public surface, one promise to a line. Run as a module, it adds the new ones to the snapshot."""

import dataclasses
import inspect
import re
import typing

import click

import vocoloco
from vocoloco.storage.assets import WEB
from vocoloco_server.api import realtime
from vocoloco_server.api.app import Api
from vocoloco_server.api.settings import Settings
from vocoloco_server.cli import commands
from vocoloco_server.site.app import create_app
from vocoloco_server.site.build import make_build

from .data import DATA

SNAPSHOT = DATA / "public-surface.txt"


def promises():
    return {*_python(), *_command("vocoloco", commands), *_typescript(), *_routes()}


def _python():
    for name in vocoloco.__all__:
        kind = getattr(vocoloco, name)
        yield from (f"python {name} is {base.__name__}" for base in kind.__mro__[:-1])
        if name == "Voice":  # which only the engine makes
            yield "python Voice.text"
        elif dataclasses.is_dataclass(kind):
            yield from (f"python {name}.{field.name}" for field in dataclasses.fields(kind))
        if name in ("Audio", "Engine"):
            yield from _signature(name, kind)
        yield from _members(name, kind)
    yield from _members("Engine.aio", type(vocoloco.Engine().aio))


def _members(owner, kind):
    for name in vars(kind):
        member = getattr(kind, name)
        if name.startswith("_") or (inspect.getdoc(member) or "").startswith("Internal"):
            continue
        if isinstance(member, property):
            yield f"python {owner}.{name}"
        elif inspect.isfunction(member):
            yield from _signature(f"{'await ' * inspect.iscoroutinefunction(member)}{owner}.{name}", member)


def _signature(name, function):
    """What a call must give is one promise, so a new required argument breaks it."""
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    required = [one.name for one in parameters if one.default is one.empty and one.kind is not one.VAR_KEYWORD]
    yield f"python {name}({', '.join(required)})"
    for place, one in enumerate(parameters):
        if one.kind is one.VAR_KEYWORD:
            (options,) = typing.get_args(one.annotation)
            yield from (f"python {name} takes {option}=" for option in options.__annotations__)
        elif one.default is not one.empty:
            where = "" if one.kind is one.KEYWORD_ONLY else f" in place {place}"
            yield f"python {name} takes {one.name}={one.default!r}{where}"


def _command(name, command):
    required = [one.human_readable_name for one in command.params if one.required]
    yield f"command {' '.join([name, *required])}"
    for one in command.params:
        values = " VALUE" * (0 if getattr(one, "is_flag", False) else abs(one.nargs)) + "..." * one.multiple
        for flag in one.opts:
            yield f"command {name} {flag}{values}"
            if isinstance(one.type, click.Choice):
                yield from (f"command {name} {flag} {choice}" for choice in one.type.choices)
    for word, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", inner)


def _typescript():
    """Each member of a union is a promise of its own."""
    owner = ""
    for line in re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", (WEB / "embedding.d.ts").read_text("utf-8")).splitlines():
        if opened := re.fullmatch(r"export interface (\w+) \{", line):
            owner = f"{opened[1]}."
        elif line == "}":
            owner = ""
        elif declared := re.fullmatch(r"\s*(?:export )?(type \w+ =|\w+\??:|.+?\):) (.+);", line):
            yield from (f"typescript {owner}{declared[1]} {kind}" for kind in declared[2].split(" | "))
        else:
            assert not line.strip(), f"teach this reader the form of: {line}"


def _routes():
    _, site = create_app().routes
    yield from (f"route GET {route.path}" for route in site.routes)
    yield from (f"route GET /{path}" for path in make_build().files if re.match(r"index|vocoloco\.", path))
    settings = Settings(**{field.name: None for field in dataclasses.fields(Settings)} | {"max_queue": 0})
    yield f"route WEBSOCKET {realtime.PATH}"
    for path, methods in Api(settings, "127.0.0.1", None)._routes.items():
        yield from (f"route {method} {path}" for method in methods)


if __name__ == "__main__":
    kept = set(SNAPSHOT.read_text("utf-8").splitlines()) if SNAPSHOT.exists() else set()
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(kept | promises())), "utf-8")
