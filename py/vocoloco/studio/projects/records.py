"""Writes dataclasses as JSON. `msgspec.convert` reads them back, and checks them against their annotations."""

import json


def to_json(value: object) -> str:
    """Not by msgspec, which refuses NumPy's floats and spells some numbers differently."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=vars)
