"""Silero and CAM++ on their real weights, against upstream's outputs, and the turns that are found with them."""

import asyncio
import tracemalloc

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from support.commands import assert_refused
from support.data import CLIPS, clip_path
from support.fakes import HostWith
from support.listening import pcm_file_of
from support.long_recordings import hiss, levelled, music
from support.speakers import FOLDER, campplus_models, samples_of, share_given_wrongly, speaking, turns_of
from vocoloco import Audio
from vocoloco.engine import cloning_trial
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models import speech_detector
from vocoloco.models.campplus.features import filter_bank
from vocoloco.models.shared.speech_finder import GENEROUS, SpeechFinder
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.types.errors import CheckpointError
from vocoloco.types.progress import ignore
from vocoloco.weights.catalogue import CATALOGUE

EXPECTED = np.load(FOLDER / "expected.npz")


@pytest.fixture(scope="module")
def engine_with(engine, gpu, device):
    """Shares the session's compiled kernels."""

    def make(models):
        made = AsyncEngine(HostWith(device, models))
        made.gpu_session, made.recovering = engine.gpu_session, engine.recovering
        return made

    return make


@pytest.fixture(scope="module")
def listener(engine_with):
    return engine_with(campplus_models())


def embedding(engine):
    """Of upstream's window, in the middle of a batch."""
    windows = [samples_of("read-four")[start : start + 24000] for start in (90000, 16000, 300000)]
    return asyncio.run(asyncio.run(engine.speaker_embedder()).embed(windows))[1]


def turns_in(engine, samples, speakers="auto"):
    return asyncio.run(engine.speaker_turns(pcm_file_of(samples), TranscriptionRequest(speakers=speakers)))


def speech_in(engine, samples):
    finder = SpeechFinder(pcm_file_of(samples), speech_detector(engine).chances)
    return asyncio.run(engine.recovering(lambda: finder.spans(0, len(samples) / 16000, GENEROUS)))


def test_silero_is_upstreams_beside_another_stretch(engine, gpu):
    _, chances = asyncio.run(speech_detector(engine).chances([music(1), samples_of("read-four")[: 313 * 512]]))
    assert np.abs(chances - EXPECTED["speech"]).max() < 1e-4


def test_campplus_is_upstreams(listener):
    assert np.abs(filter_bank(samples_of("read-four")[16000:40000]) - EXPECTED["fbank"]).max() < 2e-3
    assert np.abs(embedding(listener) - EXPECTED["embedding"]).max() < 2e-4


@pytest.fixture(scope="module")
def tensors(listener):
    async def read_all():
        files = (await listener.speaker_embedder()).files
        header, read = await files.open_checkpoint(files.path_ending(".pt"))
        return {
            name: span.decode(await read(span.start, span.stop, ignore, span.stop)) for name, span in header.items()
        }

    return asyncio.run(read_all())


def exported(tensors, folder):
    """As PyTorch's exporter leaves them: a convolution with the batch norm after it folded in, and neither named."""
    tensors, nodes = dict(tensors), []
    names = [name for name in tensors if not name.startswith("xvector.out_nonlinear")]
    for place, name in enumerate(names):
        norm = "xvector.out_nonlinear.batchnorm" if "transit3.linear" in name else names[min(place + 1, len(names) - 1)]
        norm = norm.removesuffix(".weight")
        if name in tensors and tensors[name].ndim > 2 and f"{norm}.bias" in tensors and "cam_layer" not in name:
            if tensors[f"{norm}.weight"].ndim > 1 or ("transit" in name and "transit3" not in name):
                continue
            scale = tensors.pop(f"{norm}.weight") / np.sqrt(tensors.pop(f"{norm}.running_var") + 1e-5)
            inputs = [f"onnx::Conv_{2 * len(nodes) + offset}" for offset in (0, 1)]
            tensors[inputs[0]] = (tensors.pop(name).T * scale).T
            tensors[inputs[1]] = tensors.pop(f"{norm}.bias") - scale * tensors.pop(f"{norm}.running_mean")
            nodes.append(helper.make_node("Conv", ["x", *inputs], ["y"]))
    assert len(nodes) == 66
    weights = [numpy_helper.from_array(values, name) for name, values in sorted(tensors.items())]
    (folder / "campplus").mkdir()
    onnx.save(helper.make_model(helper.make_graph(nodes, "g", [], [], weights)), folder / "campplus/campplus.onnx")
    return folder


def test_an_onnx_export_with_folded_norms_gives_the_same(engine_with, tensors, tmp_path):
    assert np.abs(embedding(engine_with(exported(tensors, tmp_path))) - EXPECTED["embedding"]).max() < 2e-4


@pytest.mark.slow
def test_other_weights_are_refused(engine_with, tensors, tmp_path):
    altered = tensors | {"xvector.tdnn.linear.weight": tensors["xvector.tdnn.linear.weight"][:, :, ::-1]}
    with pytest.raises(CheckpointError, match="known answer"):
        embedding(engine_with(exported(altered, tmp_path)))


def test_without_campplus_asking_for_speakers_says_how_to_supply_it(command, publish, tmp_path):
    (tmp_path / "empty").mkdir()
    publish("campplus", tmp_path / "empty", CATALOGUE["campplus"].files)
    status, output, errors = command("transcribe", clip_path("en-lj-0008"), "--speakers=auto")
    assert (status, output) == (1, "")
    assert all(part in errors for part in ("campplus_cn_en_common.pt", "DIR/campplus", "--models DIR"))
    for speakers in ("0", "16", "many"):
        assert_refused(command("transcribe", clip_path("en-lj-0008"), "--speakers", speakers), "auto, channels, or")
    assert_refused(command("transcribe", clip_path("en-lj-0008"), "--speakers=channels"), "has one channel")
    assert_refused(command("transcribe", clip_path("en-lj-0008"), "--speakers=2", "--no-timestamps"), "timestamps on")


@pytest.mark.parametrize(("name", "most"), [("meeting-two", 0.03), ("meeting-four", 0.03), ("read-four", 0.03)])
@pytest.mark.parametrize("gain", [1, 0.1])
def test_little_speech_is_kept_from_whisper_however_faint(engine, name, most, gain):
    samples = samples_of(name)[: 60 * 16000]
    found = [(*span, "") for span in speech_in(engine, gain * samples)]
    true = speaking(turns_of(name), 60).any(axis=0)
    assert (true & ~speaking(found, 60)[0]).sum() <= most * true.sum()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "speakers", "most"),
    [
        ("read-four", "auto", 0.03),
        *((f"meeting-{name}", "auto", 0.11) for name in ("two", "four", "talk")),
        ("meeting-two", 2, 0.11),
    ],
)
def test_little_time_goes_to_the_wrong_speaker(listener, name, speakers, most):
    found = turns_in(listener, samples_of(name), speakers)
    wrong = share_given_wrongly(turns_of(name), found, len(samples_of(name)) / 16000)
    print(f"{name}: {wrong:.1%} wrong, with {len({turn.speaker for turn in found})} speakers")
    assert wrong <= most


@pytest.mark.slow
@pytest.mark.parametrize("clip", CLIPS)
def test_a_lone_reader_is_one_speaker(listener, clip):
    assert len({turn.speaker for turn in turns_in(listener, levelled(clip))}) == 1


def an_hour_of_six_voices():
    """Turns of about 2 to 14 s, each at a seeded level and pace, so that no two windows are the same."""
    random, four = np.random.RandomState(0), samples_of("read-four")
    pool = [(four[int(16000 * start) : int(16000 * end)], who) for start, end, who in turns_of("read-four")]
    pool += [(levelled(name), name[:6]) for name in ("en-lj-0001", "en-librispeech-6930-75918-0001") for _ in range(4)]
    parts, turns, start = [], [], 0.0
    while start < 3600:
        samples, who = pool[random.randint(len(pool))]
        paced = np.interp(np.arange(0, len(samples), random.uniform(0.98, 1.02)), np.arange(len(samples)), samples)
        parts += [(paced * random.uniform(0.5, 1.2)).astype(np.float32), hiss(random.uniform(0.3, 2), 0.001)]
        turns.append((start, start + len(paced) / 16000, who))
        start = turns[-1][1] + len(parts[-1]) / 16000
    return np.concatenate(parts), turns


@pytest.mark.slow
def test_six_voices_stay_themselves_for_an_hour_in_flat_memory(listener):
    samples, truth = an_hour_of_six_voices()
    recording, peaks = pcm_file_of(samples), []
    for stop in (300, None):
        tracemalloc.start()
        found = asyncio.run(listener.speaker_turns(recording, TranscriptionRequest(speakers="auto", stop=stop)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    wrong = share_given_wrongly(truth, found, recording.duration)
    print(f"{wrong:.2%} wrong. Python's peak: {peaks[0] / 1e6:.0f} MB for 5 minutes, {peaks[1] / 1e6:.0f} for 60")
    assert (len({turn.speaker for turn in found}), wrong < 0.03) == (6, True)
    assert peaks[1] < peaks[0] + 15e6


@pytest.mark.slow
def test_the_doctor_passes_the_right_words_in_the_right_voice_and_nothing_else(listener):
    def verdict(speech):
        return [check.passed for check in asyncio.run(cloning_trial.judge(listener, speech, clip, stranger))]

    def said(text):
        return asyncio.run(listener.speak(SpeechRequest(text, seed=1)))

    # The starter voice was trained on this clip's reader, so it stands in for a clone of her.
    clip, stranger = (Audio(levelled(name), 16000) for name in ("en-lj-0001", "en-librispeech-6930-75918-0000"))
    right = said(cloning_trial.SENTENCE)
    assert (verdict(right), verdict(said("The train left late, and we all went home."))) == (
        [True, True],
        [False, True],
    )
    clip, stranger = stranger, clip
    assert verdict(right) == [True, False]
