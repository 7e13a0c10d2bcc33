"""Speaks sentence by sentence in a preset voice, or a blend of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from vocoloco.audio.edit import fade_edges
from vocoloco.audio.stretch import stretched
from vocoloco.gpu import ops
from vocoloco.gpu.runtime.segments import Segments
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models import defaults
from vocoloco.models.kokoro import checkpoint, network, timing, vocoder, voices
from vocoloco.models.shared.contracts import PassCost, Speech
from vocoloco.models.shared.phonemic import PhonemeModel, Utterance, passes
from vocoloco.models.shared.presets import Preset, parse_blend
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.languages.codes import find_language
from vocoloco.text.phonemes import Accent
from vocoloco.text.script import Reading
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import Audio
from vocoloco.types.errors import DownloadError, InputError
from vocoloco.types.progress import OnFraction, portion
from vocoloco.weights.files import Part

_FRAME_SAMPLES = vocoder.SAMPLE_RATE // timing.FRAMES_PER_SECOND
# The vocoder's activations must fit one buffer.
_MAX_FRAMES = 2000
# It hurries through longer sentences, and each second takes 12 MB of GPU memory.
_LONGEST_SECONDS = 18
# Its passes keep it under 500 MB in all. A segment has silence at each end, which is trimmed.
_PASS_COST = PassCost(scratch_bytes=14e6, largest_dispatch=1.8e9, longest_seconds=20, overhead_seconds=0.6)
# The sum of the squared windows over a sample. PyTorch divides by it, and the ONNX file does not.
_WINDOW_OVERLAP = 1.5
_HIGHEST_PEAK = 0.99
_MARKS = ' ;:,.!?—…"()“”'
# The text's share of the work, for the progress bar.
_TEXT_SHARE = 0.04


class Kokoro(PhonemeModel):
    model_type = "style_text_to_speech_2"
    main_parts = (checkpoint.PART.name,)
    presets = voices.PRESETS

    @classmethod
    def recognises(cls, model_type: str | None, paths: Collection[str]) -> bool:
        """It needs no config.json, so a copy may lack that."""
        return model_type in (cls.model_type, None) and {checkpoint.PATH, "tokenizer.json"} <= set(paths)

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return {"en": "English", "es": "Spanish", "it": "Italian"}

    @classmethod
    def blend(cls, request: SpeechRequest) -> dict[Preset, float]:
        if request.preset is None:
            return {cls._best_voice(request.language or "en"): 1.0}
        return parse_blend(request.preset, cls.presets)

    @classmethod
    def accent(cls, request: SpeechRequest) -> Accent:
        """That of the main voice. Any voice can speak any of the languages, with a foreign accent."""
        own = next(iter(cls.blend(request)))
        native = cls._best_voice(request.language) if request.language is not None else own
        return voices.accent_of(own if own.language == native.language else native)

    @classmethod
    def letters_per_second(cls, request: SpeechRequest) -> float:
        return sum(share * voices.LETTERS_PER_SECOND[preset.name] for preset, share in cls.blend(request).items())

    @classmethod
    def natural_reading(cls, request: SpeechRequest) -> Reading:
        return replace(super().natural_reading(request), longest=_LONGEST_SECONDS)

    @classmethod
    def _best_voice(cls, language: str) -> Preset:
        code = find_language(language, cls.languages())
        if code is None:
            *most, last = cls.languages().values()
            raise InputError(
                f"Kokoro speaks {', '.join(most)} and {last}, not {language!r}. Use the {defaults.CLONING} model."
            )
        native = [preset for preset in cls.presets.values() if preset.language == code]
        tag = language.strip().lower().replace("_", "-")
        return next((preset for preset in native if voices.accent_of(preset) == tag), native[0])

    async def parts(self) -> list[Part]:
        await self.symbol_ids()
        await self._table(self._best_voice("en"))  # so that a download is enough to speak offline
        return [checkpoint.PART]

    async def symbol_ids(self) -> dict[str, int]:
        return await self.files.parse("tokenizer.json", lambda fields: dict(fields["model"]["vocab"]))

    async def style(self, request: SpeechRequest, symbol_count: int) -> Floats:
        shares = self.blend(request)
        return voices.style([await self._table(preset) for preset in shares], list(shares.values()), symbol_count)

    async def _table(self, preset: Preset) -> bytes:
        """It is kept with the model from its first use on, so that the page has it offline."""
        path = voices.table_path(preset)
        try:
            return await self.files.document(path, partial(self.services.read_asset, path))
        except DownloadError as error:
            raise DownloadError(
                f"The voice {preset.name} has not been used here yet, and could not be fetched. "
                "Check the connection, or choose a voice that you have used."
            ) from error

    @classmethod
    def pass_cost(cls, request: SpeechRequest) -> PassCost:
        return _PASS_COST

    async def speak(self, utterances: Sequence[Utterance], request: SpeechRequest, report: OnFraction) -> list[Speech]:
        known, phonemes = await self.symbol_ids(), [utterance.pronunciation.phonemes for utterance in utterances]
        _require_short(max(map(len, phonemes)) <= voices.MAX_SYMBOLS)
        ids = [np.array([0, *(known[symbol] for symbol in symbols), 0])[:, None] for symbols in phonemes]
        symbols = Segments.of(map(len, ids), network.SYMBOL_GAP)
        styles = np.concatenate([await self.style(request, len(said)) for said in phonemes])
        w = await self.load(checkpoint.PART)

        def analyse() -> list[Tensor]:
            tokens = ops.constants(ids, symbols)
            encoded = network.encode_prosody(w, network.albert(w, tokens), prosody)
            return [network.encode_text(w, tokens), encoded, network.duration_odds(w, encoded)]

        def render(part: slice, frames: Segments) -> Tensor:
            owners = symbols.sources([np.repeat(np.arange(len(paced.frames)), paced.frames) for paced in timings])
            sources = ops.constants(owners[part], frames)
            own_timbre, own_prosody = (style.slice_rows(part.start, part.stop) for style in (timbre, prosody))
            curves = network.pitch_and_energy(w, ops.take_rows(encoded, sources), own_prosody)
            features = network.decode(w, ops.take_rows(text, sources), curves, own_timbre)
            pairs = zip(utterances[part], curves.sequences.spans, strict=True)
            breath = [_breath(utterance, steps, raw=request.raw) for utterance, (_, steps) in pairs]
            return vocoder.generate(
                w, features, vocoder.excite(w, curves, ops.constants(breath, curves.sequences)), own_timbre
            )

        waveforms, longest = [], _PASS_COST.seconds_on(self.gpu) * timing.FRAMES_PER_SECOND
        with self.gpu.workspace(rounds=not request.raw) as space:
            timbre, prosody = map(space.upload, np.hsplit(styles, 2))
            text, encoded, odds = await space.run(analyse, portion(report, 0, _TEXT_SHARE))
            durations = symbols.split((await space.read(odds)).sum(axis=1))
            timings = [_timing(*pair, request) for pair in zip(utterances, durations, strict=True)]
            lengths = [int(paced.frames.sum()) for paced in timings]
            _require_short(max(lengths) <= _MAX_FRAMES)
            for part, frames, on_fraction in passes(
                lengths, vocoder.FRAME_GAP, longest, portion(report, _TEXT_SHARE, 1)
            ):
                samples = await self.gpu.evaluate(partial(render, part, frames), on_fraction, rounds=not request.raw)
                waveforms += frames.upsampled(_FRAME_SAMPLES).split(samples.ravel())
        clips = [_finished(samples, paced, raw=request.raw) for samples, paced in zip(waveforms, timings, strict=True)]
        made = zip(utterances, timings, clips, strict=True)
        return [Speech(clip, words=timing.word_times(said.pronunciation, paced, clip)) for said, paced, clip in made]


def _timing(utterance: Utterance, durations: Floats, request: SpeechRequest) -> timing.Timing:
    symbols, speed = utterance.pronunciation.phonemes, request.speed or 1
    if request.raw:
        return timing.as_upstream(durations, speed, utterance.seconds)
    return timing.trimmed(durations, speed, utterance.seconds, len(symbols) - len(symbols.rstrip(_MARKS) or symbols))


def _breath(utterance: Utterance, steps: int, *, raw: bool) -> Floats:
    shape = steps, vocoder.SOURCE.step_samples
    return np.zeros(shape, np.float32) if raw else utterance.noise.standard_normal(shape, np.float32)


def _finished(samples: Floats, paced: timing.Timing, *, raw: bool) -> Audio:
    kept = samples[paced.kept.start * _FRAME_SAMPLES : paced.kept.stop * _FRAME_SAMPLES]
    length = round(paced.seconds * vocoder.SAMPLE_RATE)
    # Less than a frame too much is silence, and is cut off.
    kept = kept[:length] if len(kept) - length < _FRAME_SAMPLES else kept
    clip = stretched(Audio(kept, vocoder.SAMPLE_RATE), paced.seconds)
    gain = min(1 if raw else 1 / _WINDOW_OVERLAP, _HIGHEST_PEAK / max(float(np.abs(clip.samples).max()), 1e-9))
    clip = Audio(clip.samples * np.float32(gain), clip.sample_rate)
    return clip if raw else fade_edges(clip)


def _require_short(is_short: bool) -> None:
    if not is_short:
        raise InputError(
            f"Kokoro says at most {voices.MAX_SYMBOLS} phonemes, and {_MAX_FRAMES // timing.FRAMES_PER_SECOND} s, "
            "in one go. Shorten the text, or leave raw mode off."
        )


MODEL = Kokoro
