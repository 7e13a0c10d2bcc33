"""Writes the speech options, as the models declare them, into the libraries' types and the reference table.

Each of those files has a marked region, and a test fails while one is out of date.
"""

import re
from collections.abc import Callable
from pathlib import Path

from vocoloco.models import model_options, speech_models
from vocoloco.models.options import Option
from vocoloco.models.request import COMMON_OPTIONS

ROOT = Path(__file__).resolve().parent.parent
_REGION = re.compile(r"(Written by scripts/write_options\.py[^\n]*\n).*?(^[^\n]*End of the written)", re.S | re.M)


def _python(option: Option) -> str:
    kind = option.name.title() if option.choices else option.kind.__name__
    return f"    {option.name}: {kind}{'' if option.choices or option.kind is bool else ' | None'}\n"


def _typescript(option: Option) -> str:
    kind = option.name.title() if option.choices else {str: "string", bool: "boolean"}.get(option.kind, "number")
    name = re.sub("_(.)", lambda letter: letter[1].upper(), option.name)
    return f"  /** {option.description} */\n  {name}?: {kind};\n"


def _table_row(option: Option) -> str:
    able = [f"`{name}`" for name, kind in speech_models().items() if option.name in kind.controls()]
    choices = f" The choices are {', '.join(f'`{choice}`' for choice in option.choices)}." if option.choices else ""
    return f"| `{option.name}` | {option.description}{choices} | {', '.join(able) or 'All'} |\n"


_TARGETS: dict[str, tuple[str, Callable[[Option], str], str]] = {
    "py/vocoloco/hosts/native/jobs.py": ("", _python, ""),
    "web/embedding.d.ts": ("", _typescript, ""),
    "docs/reference.md": ("\n| Option | Meaning | Models |\n|---|---|---|\n", _table_row, "\n"),
}


def written_files() -> dict[Path, str]:
    options, files = (COMMON_OPTIONS | model_options()).values(), {}
    for path, (before, line, after) in _TARGETS.items():
        text = (ROOT / path).read_text(encoding="utf-8")
        (region,) = _REGION.finditer(text)
        files[ROOT / path] = (
            text[: region.end(1)] + before + "".join(map(line, options)) + after + text[region.start(2) :]
        )
    return files


if __name__ == "__main__":
    for file, content in written_files().items():
        file.write_text(content, encoding="utf-8")
