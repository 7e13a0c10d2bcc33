"""The voices that come with a model, and blends of them, such as `af_heart*2+am_michael`."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import zip_longest
from typing import Literal

from vocoloco.types.errors import InputError

_MAX_CHARACTERS = 500
_SHARE = re.compile(r"\s*(\w+)\s*(?:\*\s*(\d{1,6}(?:\.\d*)?|\.\d+)\s*)?", re.ASCII)


@dataclass(frozen=True)
class Preset:
    name: str
    title: str
    language: str
    accent: str
    sex: Literal["female", "male"]
    # Its makers' mark, from A to F.
    grade: str
    # What it says in its recording in web/samples, which `scripts/make_samples.py` makes.
    sample: str
    # The stock voice of OpenAI's API that it stands in for, if any.
    stock_name: str = ""


def mentions_preset(blend: str, presets: Mapping[str, Preset]) -> bool:
    """Whether a voice's name is meant for these, even if it is not quite right."""
    return any(word in presets for word in re.split(r"[\s+*,()]", blend[:_MAX_CHARACTERS].lower()))


def parse_blend(blend: str, presets: Mapping[str, Preset]) -> dict[Preset, float]:
    """Each voice's share, the largest first. They add up to 1."""
    terms = [_SHARE.fullmatch(term) for term in blend.lower().split("+")] if len(blend) <= _MAX_CHARACTERS else []
    weights: dict[Preset, float] = {}
    for term in filter(None, terms):
        if term[1] not in presets:
            guess = "".join(f" Did you mean {close}?" for close in get_close_matches(term[1], presets, 1))
            raise InputError(f"There is no preset voice {term[1]!r}.{guess} See them all with: vocoloco voices presets")
        weights[presets[term[1]]] = weights.get(presets[term[1]], 0) + float(term[2] or 1)
    if not all(terms) or not any(weights.values()):
        example = "*2+".join(list(presets)[:2])
        raise InputError(f"{blend[:60]!r} is not a blend. Join voices with +, and weigh them with *, as in {example}.")
    total = sum(weights.values())
    return {preset: weight / total for preset, weight in sorted(weights.items(), key=lambda share: -share[1]) if weight}


def casting_order(presets: Collection[Preset]) -> list[Preset]:
    """The best first, and men and women in turn, so that those who speak to each other are easy to tell apart."""
    men, women = ([preset for preset in presets if preset.sex == sex] for sex in ("male", "female"))
    return [preset for pair in zip_longest(men, women) for preset in pair if preset]
