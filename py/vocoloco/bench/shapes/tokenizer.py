"""A stand-in for the byte-level tokenizers."""

from vocoloco.text.tokenizers.bpe import QWEN_PATTERN

_MARKERS = "denoise lang_start lang_end instruct_start instruct_end text_start text_end".split()
# A token for each byte, with no merges. The ids are spread over the embedding, as a real text's are.
TOKENIZER = {
    "pre_tokenizer": {"pretokenizers": [{"pattern": {"Regex": QWEN_PATTERN}}]},
    "model": {"vocab": {chr(code): 400 * code for code in range(33, 324)}, "merges": []},
    "added_tokens": [{"content": f"<|{marker}|>", "id": 151669 + n} for n, marker in enumerate(_MARKERS)],
}
