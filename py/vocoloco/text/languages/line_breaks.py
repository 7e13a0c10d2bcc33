"""Where a line of text may break, in scripts with and without spaces."""

import re
import unicodedata

_CLOSING = (
    ".,;:!?…%)]}»”’、。，．：；！？）］｝〉》」』】〕・ー々ゝゞ〜～"
    "ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮ،؛؟।॥ๆฯะาำະາຳ"
)
_OPENING = "([{«“‘¿¡（［｛〈《「『【〔เแโใไເແໂໃໄ\u200d\u17d2\u1039"
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Chinese characters.
_UNSPACED = re.compile(
    r"[\u0e00-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]"
)


def may_part(before: str, after: str) -> bool:
    """Whether a line may end with the character `before`, and the next begin with `after`."""
    is_attached = unicodedata.category(after).startswith("M") or after in "\u200c\u200d"
    return not (is_attached or after in _CLOSING or before in _OPENING)


def is_unspaced(character: str) -> bool:
    return bool(_UNSPACED.match(character))
