"""Writes what the models declare into the libraries' types, the reference table and the page's defaults.

The page's export formats come the same way. Each of those files has a marked region, and a test fails while one
is out of date.
"""

import re
from pathlib import Path

from vocoloco.audio.formats import BOOK_FORMATS, EXPORT_FORMATS
from vocoloco.models import defaults, model_options, speech_models
from vocoloco.models.shared.options import Option
from vocoloco.models.shared.speech_request import COMMON_OPTIONS

ROOT = Path(__file__).resolve().parent.parent
_REGION = re.compile(r"(Written by scripts/write_options\.py[^\n]*\n).*?(^[^\n]*End of the written)", re.S | re.M)
_TABLE_HEAD = "| Option | Meaning | Models |\n|---|---|---|\n"


def _camel_case(name: str) -> str:
    return re.sub("_(.)", lambda letter: letter[1].upper(), name.lower())


def _python(option: Option) -> str:
    kind = option.name.title() if option.choices else option.kind.__name__
    return f"    {option.name}: {kind}{'' if option.choices or option.kind is bool else ' | None'}\n"


def _typescript(option: Option) -> str:
    kind = option.name.title() if option.choices else {str: "string", bool: "boolean"}.get(option.kind, "number")
    return f"  /** {option.description} */\n  {_camel_case(option.name)}?: {kind};\n"


def _table_row(option: Option) -> str:
    able = [f"`{name}`" for name, kind in speech_models().items() if option.name in kind.controls()]
    choices = f" The choices are {', '.join(f'`{choice}`' for choice in option.choices)}." if option.choices else ""
    return f"| `{option.name}` | {option.description}{choices} | {', '.join(able) or 'All'} |\n"


def _regions() -> dict[str, str]:
    options = (COMMON_OPTIONS | model_options()).values()
    jobs = {_camel_case(job): model for job, model in vars(defaults).items() if job.isupper()}
    formats = [*sorted(EXPORT_FORMATS.items()), *BOOK_FORMATS.items()]
    return {
        "py/vocoloco/hosts/native/jobs.py": "".join(map(_python, options)),
        "web/embedding.d.ts": "".join(map(_typescript, options)),
        "web/ui/shared/preferences.js": "".join(f'  {job}: "{model}",\n' for job, model in jobs.items()),
        "docs/reference/speech-options.md": f"\n{_TABLE_HEAD}{''.join(map(_table_row, options))}\n",
        "web/ui/narrate/export.js": "".join(f'  {suffix}: "{known.title}",\n' for suffix, known in formats),
    }


def written_files() -> dict[Path, str]:
    files = {}
    for path, content in _regions().items():
        text = (ROOT / path).read_text(encoding="utf-8")
        (region,) = _REGION.finditer(text)
        files[ROOT / path] = text[: region.end(1)] + content + text[region.start(2) :]
    return files


if __name__ == "__main__":
    for file, content in written_files().items():
        file.write_text(content, encoding="utf-8")
