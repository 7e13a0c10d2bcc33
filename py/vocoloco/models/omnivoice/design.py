"""Voice design: the closed list of attributes that the model was trained on."""

import difflib
import re

from vocoloco.models.omnivoice.prompt import CHINESE
from vocoloco.types.errors import InputError

_TRANSLATED = {
    "gender": {"male": "男", "female": "女"},
    "age": {"child": "儿童", "teenager": "少年", "young adult": "青年", "middle-aged": "中年", "elderly": "老年"},
    "pitch": {
        "very low pitch": "极低音调",
        "low pitch": "低音调",
        "moderate pitch": "中音调",
        "high pitch": "高音调",
        "very high pitch": "极高音调",
    },
    "style": {"whisper": "耳语"},
}
_ACCENTS = "american british australian chinese canadian indian korean portuguese russian japanese".split()
_DIALECTS = "河南话 陕西话 四川话 贵州话 云南话 桂林话 济南话 石家庄话 甘肃话 宁夏话 青岛话 东北话".split()

ATTRIBUTES = {group: list(names) for group, names in _TRANSLATED.items()} | {
    "accent": [f"{accent} accent" for accent in _ACCENTS],
    "dialect": _DIALECTS,
}
_GROUP_OF = {name: group for group, names in ATTRIBUTES.items() for name in names}
_TO_CHINESE = {english: chinese for names in _TRANSLATED.values() for english, chinese in names.items()}
_FROM_CHINESE = {chinese: english for english, chinese in _TO_CHINESE.items()}

_NAMED = re.compile(rf"\b({'|'.join([*_GROUP_OF, *_FROM_CHINESE])})(?:ed|ing)?\b")
_NEGATION = re.compile(r"\b(?:no|not|never|without|avoid)\b|n['’]t\b")


def normalise_design(instruct: str | None, text: str) -> str | None:
    """The attributes in the order given, and in the language that the model expects for `text`."""
    chosen: dict[str, str] = {}
    for item in filter(None, (item.strip().lower() for item in re.split("[,，]", instruct or ""))):
        name = _FROM_CHINESE.get(item, item)
        if name not in _GROUP_OF:
            guess = "".join(f" Did you mean {close!r}?" for close in difflib.get_close_matches(item, _GROUP_OF, n=1))
            raise InputError(f"Unknown voice attribute {item!r}.{guess} Choose from: {', '.join(_GROUP_OF)}.")
        group = _GROUP_OF[name]
        if group in chosen:
            raise InputError(f"Both {chosen[group]!r} and {item!r} set the voice's {group}. Keep one of them.")
        chosen[group] = name
    if "accent" in chosen and "dialect" in chosen:
        raise InputError("Accents are for English and dialects for Chinese. Keep one of them.")
    if "dialect" in chosen or ("accent" not in chosen and CHINESE.search(text)):
        return "，".join(_TO_CHINESE.get(name, name) for name in chosen.values()) or None
    return ", ".join(chosen.values()) or None


def design_in(prose: str) -> str | None:
    """The attributes that free instructions name, the first of each group. A clause that says "not" is passed over."""
    chosen: dict[str, str] = {}
    for clause in re.split("[,，.;:!?\n]", prose.lower()):
        for found in () if _NEGATION.search(clause) else _NAMED.finditer(clause):
            name = _FROM_CHINESE.get(found[1], found[1])
            chosen.setdefault(_GROUP_OF[name].replace("dialect", "accent"), name)
    return ", ".join(chosen.values()) or None
