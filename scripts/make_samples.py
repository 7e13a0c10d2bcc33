"""Records each preset voice into web/samples, so that the page can play it before its model is downloaded."""

import av

from vocoloco import Engine
from vocoloco.audio.encoding import SYNTHETIC
from vocoloco.models import speech_models
from vocoloco.storage.assets import WEB

# Every visitor stores them all.
_BITS_PER_SECOND = 28_000


def main() -> None:
    engine, folder = Engine(), WEB / "samples"
    folder.mkdir(exist_ok=True)
    for model, kind in speech_models().items():
        for preset in kind.presets.values():
            audio = engine.speak(preset.sample, model=model, voice=preset.name, seed=1)
            frame = av.AudioFrame.from_ndarray(audio.samples[None], format="flt", layout="mono")
            frame.sample_rate = audio.sample_rate
            with av.open(folder / f"{preset.name}.opus", "w") as file:
                file.metadata["comment"] = SYNTHETIC
                stream = file.add_stream("libopus", rate=audio.sample_rate, layout="mono", bit_rate=_BITS_PER_SECOND)
                assert isinstance(stream, av.AudioStream)
                file.mux([*stream.encode(frame), *stream.encode(None)])


if __name__ == "__main__":
    main()
