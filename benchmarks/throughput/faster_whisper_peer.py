"""faster-whisper on the processor, with its defaults but for greedy decoding and word times, which we have too."""

import time
from pathlib import Path

import ctranslate2
import faster_whisper


def transcribe(model: str, recording: Path, scratch: Path) -> tuple[str, dict[str, float]]:
    """The text, and what it cost. The publisher's weights are converted first, which is not timed."""
    converter = ctranslate2.converters.TransformersConverter(f"openai/{model}", copy_files=["tokenizer.json"])
    folder = converter.convert(str(scratch / f"ctranslate2-{model}"), quantization="int8", force=True)
    started, spent = time.perf_counter(), time.process_time()
    peer = faster_whisper.WhisperModel(folder, device="cpu", compute_type="int8")
    segments, _ = peer.transcribe(str(recording), beam_size=1, word_timestamps=True)
    text = "".join(segment.text for segment in segments)
    return text, {"Seconds": time.perf_counter() - started, "CPU seconds": time.process_time() - spent}
