"""Has transformers' Whisper hear preset voices, and fails if it gets too many words wrong.

scripts/hear_presets.py runs this where PyTorch is installed. The arguments name voices; the default is all of CHECKS.
"""

import sys

import jiwer
import transformers

from support.data import DATA
from vocoloco import Engine
from vocoloco.audio.resample import resample

# For each voice: its sentences, who listens, their language, and the share of word errors that it must stay under.
CHECKS = {
    "af_heart": ("sentences.txt", "whisper-base", "en", 0.03),
    "bf_emma": ("sentences.txt", "whisper-base", "en", 0.03),
    "ef_dora": ("sentences-es.txt", "whisper-small", "es", 0.15),
    "if_sara": ("sentences-it.txt", "whisper-small", "it", 0.15),
}


def is_understood(engine: Engine, voice: str) -> bool:
    file, listener, language, limit = CHECKS[voice]
    listen = transformers.pipeline("automatic-speech-recognition", f"openai/{listener}", device="cpu")
    normalise = listen.tokenizer.normalize if language == "en" else listen.tokenizer.basic_normalize
    said, heard = [], []
    for sentence in (DATA / file).read_text(encoding="utf-8").splitlines():
        samples = resample(engine.speak(sentence, voice=voice, seed=1), 16_000)
        text = listen(samples, generate_kwargs={"language": language, "num_beams": 1})["text"]
        said.append(normalise(sentence).strip())
        heard.append(normalise(text).strip())
        if said[-1] != heard[-1]:
            print(f"{voice}: {sentence!r} was heard as {text.strip()!r}", flush=True)
    errors = jiwer.wer(said, heard)
    print(f"{voice}: {listener} got {errors:.1%} of {len(' '.join(said).split())} words wrong", flush=True)
    return errors < limit


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    speech = Engine()
    verdicts = [is_understood(speech, voice) for voice in sys.argv[1:] or CHECKS]
    sys.exit(not all(verdicts))
