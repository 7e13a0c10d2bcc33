"""Builds the token ids that come before and after the reference's codes."""

import re
from typing import Any

from vocoloco.text.tokenizers.bpe import QwenTokenizer

_TAGS_BY_KIND = {
    "emotion": "affection amusement anger arousal awe bitterness confusion contemplation contentment determination "
    "disgust elation enthusiasm fear helplessness longing pride relief sadness shame surprise",
    "style": "shouting singing whispering",
    "sfx": "burping cough crying humming laughter screaming sigh sneeze sniff",
    "prosody": "speed_very_slow speed_slow speed_fast speed_very_fast pitch_low pitch_high "
    "expressive_low expressive_high pause long_pause",
}
# The model's own spelling of each [tag].
TAGS = {name: f"<|{kind}:{name}|>" for kind, names in _TAGS_BY_KIND.items() for name in names.split()}
MARKERS = ("<|tts|>", "<|ref_text|>", "<|ref_audio|>", "<|text|>", "<|audio|>")
# In the publisher's examples a word follows its tag at once, unless that is a pause.
_BRACKETED = re.compile(rf"\[({'|'.join(TAGS)})\](?:(?<!pause\]) +)?")
_SPELLED = re.compile(r"(<\|\w+:\w+\|>)")


def parse_tokenizer(description: dict[str, Any]) -> QwenTokenizer:
    tokenizer = QwenTokenizer(description)
    if missing := [token for token in MARKERS if token not in tokenizer.added]:
        raise KeyError(missing[0])
    return tokenizer


def prompt_ids(
    tokenizer: QwenTokenizer, text: str, reference_text: str | None, *, raw: bool
) -> tuple[list[int], list[int]]:
    """`reference_text` is None without a reference, and empty for one that has no transcript."""
    task, transcript, reference, target, speech = (tokenizer.added[marker] for marker in MARKERS)
    before = [task]
    if reference_text:
        before += [transcript, *text_ids(tokenizer, reference_text, raw=raw)]
    if reference_text is not None:
        before.append(reference)
    return before, [target, *text_ids(tokenizer, text, raw=raw), speech]


def text_ids(tokenizer: QwenTokenizer, text: str, *, raw: bool) -> list[int]:
    """A tag is one token. The markers that give the prompt its structure stay text, so a text cannot break it."""
    if not raw:
        text = _BRACKETED.sub(lambda match: TAGS[match[1]], text)
    ids, plain = [], ""
    for index, piece in enumerate(_SPELLED.split(text)):
        if index % 2 and piece in tokenizer.added:
            ids += [*tokenizer.encode_plain(plain), tokenizer.added[piece]]
            plain = ""
        else:
            plain += piece
    return ids + tokenizer.encode_plain(plain)
