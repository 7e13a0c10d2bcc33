"""The starter voice's small files, as far as we read them."""

from typing import Any

DOCUMENTS: dict[str, Any] = {
    "voice.onnx.json": {
        "num_speakers": 1,
        "espeak": {"voice": "en"},
        "audio": {"sample_rate": 22050},
        "inference": {"noise_scale": 0.667, "noise_w": 0.8, "length_scale": 1},
        # Any id will do. These code points cover ASCII and the IPA.
        "phoneme_id_map": {chr(code): [code % 256] for code in (*range(0x400), *range(0x1D00, 0x1D80))},
    },
}
