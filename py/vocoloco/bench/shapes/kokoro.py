"""Kokoro's small files, as far as we read them. Its tensors are listed by the header that the catalogue pins."""

from typing import Any

DOCUMENTS: dict[str, Any] = {
    # Any of its 178 ids will do. These code points cover ASCII and the IPA.
    "tokenizer.json": {"model": {"vocab": {chr(code): code % 178 for code in (*range(0x400), *range(0x1D00, 0x1D80))}}},
}
# Every symbol then asks for 7 frames, so that as much silence is made and cut off as with the real weights.
MEANS = {"encoder.predictor.duration_proj.linear_layer.bias": -1.8}
