"""Our engine as a contender. Every call into it is in this file."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from support.dawn import dawn_device
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.gpu.ops import TokenControls
from vocoloco.gpu.runtime.device import Device
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.gpu.tuning.candidates import SUBGROUP_MATRICES, Candidate, on_matrix_units, stock_candidates_for
from vocoloco.gpu.tuning.tuner import tune, with_choices
from vocoloco.hosts.native.device import WgpuDevice
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.hub import HubSource, cached_files
from vocoloco.models import defaults
from vocoloco.models.kokoro import checkpoint as kokoro_checkpoint
from vocoloco.models.kokoro import vocoder as kokoro_vocoder
from vocoloco.models.kokoro.model import Kokoro
from vocoloco.models.omnivoice import checkpoint as omnivoice_checkpoint
from vocoloco.models.omnivoice import network as omnivoice
from vocoloco.models.piper.model import Piper
from vocoloco.models.shared.contracts import Model
from vocoloco.models.shared.higgs_codec.codec import Codec
from vocoloco.models.shared.higgs_codec.config import Config as CodecConfig
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.whisper import batch
from vocoloco.models.whisper import checkpoint as whisper_checkpoint
from vocoloco.models.whisper import network as whisper
from vocoloco.types.progress import ignore
from vocoloco.weights.catalogue import CATALOGUE

from .contest import Contender, ContestError, Search, stopwatch, warmed_output
from .workloads import CodecDecoder, OmniVoiceStep, WhisperEncoder, WhisperToken, Workload

NAME = "VocoLoco"
TOKENS_PER_READBACK = batch.STEPS_PER_READBACK
KOKORO_GRAPH, KOKORO_SAMPLE_RATE = kokoro_checkpoint.PATH, kokoro_vocoder.SAMPLE_RATE

Job = tuple[Callable[[], Coroutine[Any, Any, object]], Callable[[], Coroutine[Any, Any, np.ndarray]]]  # run, output


class _HostOn(NativeHost):
    def __init__(self, device: Device) -> None:
        super().__init__()
        self._device = device

    async def open_device(self) -> Any:
        return self._device


def device_on(runtime: str) -> AbstractContextManager[Device]:
    return dawn_device() if runtime == "dawn" else nullcontext(WgpuDevice())


class Ours:
    """Tuned as the product is, among the kernels that a stock browser can run."""

    def __init__(self, device: Device, runner: asyncio.Runner) -> None:
        self.adapter = device.adapter
        self._wait = runner.run
        self._host = _HostOn(device)
        self._engine = AsyncEngine(self._host)
        self._gpu = self._wait(self._engine.gpu_session.open())
        self._choices = self._wait(tune(self._gpu, stock_candidates_for(self.adapter)))

    def expected(self, work: Workload) -> np.ndarray:
        """From the untuned kernels in f32, which are what the parity tests hold against upstream."""
        with ExitStack() as spaces:
            return warmed_output(self._contender(work, [], spaces))

    def tuned(self, work: Workload, spaces: ExitStack) -> Contender:
        return self._contender(work, self._choices, spaces)

    def with_subgroup_matrices(self, work: Workload, expected: np.ndarray, spaces: ExitStack) -> Contender | None:
        """With the best tile for the matrix units, if the adapter has them and this work would use them."""
        tiles = on_matrix_units(self.adapter) if SUBGROUP_MATRICES in self.adapter.features else []
        if not tiles or not isinstance(work, OmniVoiceStep | WhisperEncoder):
            return None
        search = Search(expected)
        others = [choice for choice in self._choices if choice.field not in ("f16_gemm", "int8_gemm")]
        # A software adapter only shows that this path works, and takes minutes over the larger tile.
        for tile in tiles[:1] if self.adapter.is_software else tiles:
            search.offer(str(tile), partial(self._contender, work, [*others, tile], spaces))
        return replace(search.winner(), name=f"{NAME} with subgroup matrices")

    def _contender(self, work: Workload, choices: list[Candidate], spaces: ExitStack) -> Contender:
        variants = self._gpu.variants = with_choices(self._gpu, choices)
        # The product lets OmniVoice and Whisper round, and never the codec, which opens workspaces of its own.
        space = spaces.enter_context(self._gpu.workspace(rounds=True))
        items, rounds = 1, variants != variants.exact()
        match work:
            case OmniVoiceStep():
                job = self._omnivoice_step(work, space)
            case WhisperEncoder():
                job = self._whisper_encoder(work, space)
            case WhisperToken():
                job, items = self._whisper_token(work, space), len(work.tokens)
            case CodecDecoder():
                job, rounds = self._codec_decoder(work), False
        run, output = self._wait(job)
        settings = "; ".join(map(str, choices)) or "default kernels"
        timed = stopwatch(lambda: self._wait(run()), items)
        return Contender(NAME, settings, timed, lambda: self._wait(output()), rounds)

    async def _model(self, folder: Path) -> Model:
        return self._engine.model(await self._host.locate(str(folder)))

    async def _omnivoice_step(self, work: OmniVoiceStep, space: Workspace) -> Job:
        config = omnivoice.Config.parse(work.checkpoint.config)
        w = await (await self._model(work.checkpoint.folder)).load(omnivoice_checkpoint.part(config))
        text, codes = space.upload(work.text), space.upload(work.target.T)
        reference = space.upload(work.reference.T) if work.reference.size else None
        every_row = omnivoice.Rows(prompt=True, unconditional=work.frames)

        def step() -> Tensor:
            prompt = omnivoice.embed_prompt(w, text, reference) if reference else text
            target = omnivoice.embed_audio(w, codes)
            return omnivoice.guided_logits(w, config, prompt, target, work.guidance, every_row, None)

        plan = await space.record(step)
        return plan.run, lambda: space.read(plan.result)

    async def _whisper_encoder(self, work: WhisperEncoder, space: Workspace) -> Job:
        config = whisper.Config.parse(work.checkpoint.config)
        w = await (await self._model(work.checkpoint.folder)).load(whisper_checkpoint.part(config))
        mel = space.upload(work.mel)
        memory = [space.empty(len(work.mel) // 2, 2 * config.width) for _ in range(config.decoder_layers)]
        plan = await space.record(lambda: whisper.cross_attention_memory(w, whisper.encode(w, config, mel), memory))

        async def output() -> np.ndarray:
            return np.stack([await space.read(layer) for layer in plan.result])

        return plan.run, output

    async def _whisper_token(self, work: WhisperToken, space: Workspace) -> Job:
        config = whisper.Config.parse(work.checkpoint.config)
        w = await (await self._model(work.checkpoint.folder)).load(whisper_checkpoint.part(config))
        encoded = space.upload(work.encoded)
        state = whisper.DecoderState.allocate(space, config, 1, np.zeros((1, config.vocabulary), np.int32))
        await space.run(lambda: whisper.cross_attention_memory(w, encoded, state.audio))
        space.write(state.tokens, np.repeat(np.append(work.tokens, 0)[:, None], 3, axis=1))
        space.write(state.controls, TokenControls(last_position=len(work.tokens)).row())
        plan = await space.record(lambda: whisper.step(w, config, state))

        async def decode() -> None:
            space.write(state.cursors, np.array([[0]]))
            for count in range(1, len(work.tokens) + 1):
                await plan.start()
                if count % work.tokens_per_readback == 0:
                    await space.read(state.tokens, np.int32)

        async def output() -> np.ndarray:
            return np.ravel(await space.read(plan.result))

        return decode, output

    async def _codec_decoder(self, work: CodecDecoder) -> Job:
        """The product's own call, so each run also pays for recording its plan."""
        codec = Codec(await self._model(work.checkpoint.folder.parent), CodecConfig.parse(work.checkpoint.config))
        samples = np.empty(0, np.float32)

        async def decode() -> None:
            nonlocal samples
            samples = (await codec.decode(work.codes.astype(np.int32), ignore)).samples

        async def output() -> np.ndarray:
            return samples

        return decode, output


def published_files(model: str) -> dict[str, Path]:
    HubSource(CATALOGUE[model]).pull()
    return cached_files(CATALOGUE[model])


def noiseless_starter_voice(folder: Path) -> Path:
    """Lays the real voice out with its noise at zero, so that two engines can agree. Gives its ONNX file."""
    published = next(file for path, file in published_files(defaults.SPEECH).items() if path.endswith(".onnx"))
    config = json.loads(published.with_suffix(".onnx.json").read_bytes())
    config["inference"] |= {"noise_scale": 0, "noise_w": 0, "length_scale": 1}
    folder.mkdir(parents=True)
    (folder / "voice.onnx.json").write_text(json.dumps(config))
    (folder / "voice.onnx").write_bytes(published.read_bytes())
    return folder / "voice.onnx"


async def phoneme_ids(folder: Path, sentence: str) -> list[int]:
    host = NativeHost()
    voice = AsyncEngine(host).model(await host.locate(str(folder)))
    assert isinstance(voice, Piper)
    segments = voice.segments(SpeechRequest(sentence))
    if len(segments) != 1:
        raise ContestError(f"Give one sentence, not {len(segments)}.")
    return (await voice.config()).ids((await voice.pronounce(SpeechRequest(sentence), segments[0].spoken)).phonemes)


async def kokoro_inputs(folder: Path, sentence: str, preset: str) -> tuple[list[int], list[float]]:
    """The ids and the style from which raw speech is made."""
    host, request = NativeHost(), SpeechRequest(sentence, preset=preset, raw=True)
    model = AsyncEngine(host).model(await host.locate(str(folder)))
    assert isinstance(model, Kokoro)
    symbols = (await model.pronounce(request, model.segments(request)[0].spoken)).phonemes
    known, style = await model.symbol_ids(), await model.style(request, len(symbols))
    return [0, *(known[symbol] for symbol in symbols), 0], style.ravel().tolist()


def in_page(visit: Any, sentence: str, options: dict[str, object]) -> Contender:
    """The page's public call, from text to samples. The peer is handed its phonemes."""
    speak = """
        const started = performance.now();
        globalThis.speech = await engine.speak(given.sentence, given.options);
        return (performance.now() - started) / 1000;"""
    run = partial(visit.run, speak, {"sentence": sentence, "options": options})
    return Contender(NAME, "engine.speak", run, lambda: np.array(visit.run("return Array.from(speech.samples);")))


def page_adapter(visit: Any) -> str:
    return str(visit.run("return engine.internalCall('status');")["adapter"])
