"""Builds the token ids that come before the audio."""

import re

from vocoloco.text.tokenizers.bpe import QwenTokenizer

TAGS = tuple(
    "laughter sigh confirmation-en question-en question-ah question-oh question-ei question-yi "
    "surprise-ah surprise-oh surprise-wa surprise-yo dissatisfaction-hnn".split()
)
CHINESE = re.compile(r"[\u4e00-\u9fff]")
_TAG = re.compile(rf"(\[(?:{'|'.join(TAGS)})\])")
_SPACE_BY_CHINESE = re.compile(rf"(?<={CHINESE.pattern})\s+|\s+(?={CHINESE.pattern})")
_CLOSING_PUNCTUATION = tuple(";:,.!?…)]}\"'“”‘’；：，。！？、）】")


def prompt_ids(
    tokenizer: QwenTokenizer,
    text: str,
    *,
    language: str | None,
    instruct: str | None,
    reference_text: str | None,
    raw: bool,
) -> list[int]:
    """Only in raw mode can the text hold the model's own markers, as it can upstream."""
    denoise = "" if reference_text is None else "<|denoise|>"
    style = f"{denoise}<|lang_start|>{language}<|lang_end|><|instruct_start|>{instruct}<|instruct_end|>"
    encode = tokenizer.encode if raw else tokenizer.encode_plain
    if reference_text and not raw:
        reference_text = _with_closing_punctuation(reference_text)
    # Tags are tokenized apart, so that their ids do not depend on their neighbours.
    body = [token for piece in _TAG.split(_clean(reference_text, text)) for token in encode(piece)]
    return [*tokenizer.encode(f"{style}<|text_start|>"), *body, *tokenizer.encode("<|text_end|>")]


def _with_closing_punctuation(text: str) -> str:
    if text.endswith(_CLOSING_PUNCTUATION):
        return text
    return text + ("。" if CHINESE.search(text) else ".")


def _clean(reference_text: str | None, text: str) -> str:
    joined = f"{reference_text.strip()} {text.strip()}" if reference_text else text.strip()
    joined = joined.translate(str.maketrans("（）", "()", "\r\n"))
    return _SPACE_BY_CHINESE.sub("", re.sub(r"[ \t]+", " ", joined))
