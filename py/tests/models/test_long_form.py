"""Long recordings through the real models. test_whisper_options.py has the rules one by one, on a scripted model."""

import asyncio
import re
import wave

import numpy as np
import pytest

from support.data import CLIPS
from support.listening import TIMED, listen, pcm_file_of, text_of, word_errors, words_of
from support.long_recordings import assemble, hiss, interview, levelled, music
from support.speakers import conversation, samples_of, turns_of
from vocoloco import Audio, InputError
from vocoloco.audio.pcm_file import PcmFile
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.transcription_request import TranscriptionRequest

SHORT, CONCORD, PRINTING = "en-lj-0008", "en-librispeech-6930-75918-0000", "en-lj-0001"
FLOWERS, HOSPITAL, NOUNS = "en-librispeech-6930-75918-0001", "en-fleurs-005", "en-fleurs-001"
SPANISH = "es-fleurs-002"


def assert_nothing_in_silences(passages, recording):
    """Beyond the margin that is kept around speech."""
    for start, stop in recording.silences:
        assert not [word for word in words_of(passages) if word.end > start + 0.6 and word.start < stop - 0.6]


@pytest.mark.slow
def test_hiss_is_skipped_words_cross_a_join_once_and_a_job_resumes(engine, encoder_passes):
    recording = assemble(SHORT, hiss(50), FLOWERS, PRINTING, HOSPITAL)
    pcm_file = pcm_file_of(recording.samples)
    passages = listen(engine, pcm_file, language="en")
    assert len(encoder_passes) == len(passages) == 3
    # Heard alone, these clips have one wrong word between them.
    assert word_errors(recording.text, text_of(passages)) <= 2 / len(recording.text.split())
    assert_nothing_in_silences(passages, recording)
    # The last window is now decoded by itself, where it was one of three.
    (alone,) = listen(engine, pcm_file, language="en", bookmark=passages[1].bookmark)
    assert alone.segments == passages[2].segments
    assert alone.evidence.avg_logprob == pytest.approx(passages[2].evidence.avg_logprob, abs=1e-4)


def test_dictation_carries_on_as_the_recording_grows(engine, encoder_passes):
    pcm_file = pcm_file_of(hiss(5))
    (silent,) = listen(engine, pcm_file)
    assert (silent.segments, silent.language, len(silent.notices), encoder_passes) == ((), "und", 1, [])
    pcm_file.append(Audio(0.02 * levelled(SHORT), 16000))  # at -60 dBFS
    (spoken,) = listen(engine, pcm_file, bookmark=silent.bookmark)
    assert (text_of([spoken]).lower(), spoken.language) == (CLIPS[SHORT]["transcript"], "en")
    assert (spoken.segments[0].start, spoken.notices, len(encoder_passes)) == (5, (), 1)


def test_music_alone_gives_no_text_and_never_reaches_the_model(engine, encoder_passes):
    (passage,) = listen(engine, pcm_file_of(music(40)))
    assert (passage.segments, [notice.message for notice in passage.notices], encoder_passes) == (
        (),
        ["No speech was heard."],
        [],
    )


def test_a_call_with_a_person_on_each_channel_is_labelled_and_can_be_exported_again(command, tmp_path):
    samples, (first, _) = conversation(CONCORD, SHORT)
    sides = np.outer(samples, (1, 0.05))
    sides[int(16000 * first[1]) :] = sides[int(16000 * first[1]) :, ::-1]
    with wave.open(str(call := tmp_path / "call.wav"), "wb") as file:
        file.setparams((2, 2, 16000, 0, "NONE", ""))
        file.writeframes((32767 * sides).astype("<i2").tobytes())
    options = ("--speakers=channels", "--model=whisper-tiny", "--language=en", "--project", tmp_path / "a.vocoloco")
    status, output, _ = command("transcribe", call, *options)
    assert status == 0
    assert re.fullmatch(r"Speaker 1: Concord[^:]*tents\.\n\nSpeaker 2: has never been surpassed\.\n", output, re.I)
    assert command("transcribe", tmp_path / "a.vocoloco")[1] == output


@pytest.mark.slow
@pytest.mark.parametrize("gap", [0.6, 1, 2.5])
def test_no_word_is_timed_far_into_a_pause(engine, gap):
    four = samples_of("read-four")
    turns = [four[int(16000 * start) : int(16000 * end)] for start, end, _ in turns_of("read-four")[:14]]
    pauses = [hiss(gap, level, seed) for seed, level in enumerate(np.resize([0.0003, 0.003], len(turns)))]
    edges = np.cumsum([len(part) for pair in zip(turns, pauses, strict=True) for part in pair]).reshape(-1, 2) / 16000
    words = words_of(
        listen(
            engine,
            pcm_file_of(np.concatenate([np.r_[pair] for pair in zip(turns, pauses, strict=True)])),
            language="en",
        )
    )
    furthest = max(min(word.end, stop) - max(word.start, start) for word in words for start, stop in edges)
    print(f"{len(words)} words, of which the furthest is {furthest:.2f} s into a pause")
    assert (len(words) > 120, furthest <= 0.3) == (True, True)


@pytest.mark.slow
def test_a_change_of_language_inside_a_short_clip_is_followed(engine):
    recording = assemble(PRINTING, np.zeros(16000, np.float32), SPANISH)
    assert word_errors(recording.text, text_of(listen(engine, pcm_file_of(recording.samples)))) < 0.1


@pytest.mark.slow
def test_an_interview_is_no_worse_than_in_transformers(engine):
    recording = interview()
    passages = listen(engine, pcm_file_of(recording.samples))
    ours, *theirs = (word_errors(recording.text, text) for text in (text_of(passages), *TIMED["interview"].values()))
    print(f"Word errors: {ours:.1%}; transformers: {min(theirs):.1%}")
    assert len(recording.samples) > 300 * 16000
    assert ours <= min(theirs) + 0.01
    assert_nothing_in_silences(passages, recording)


@pytest.mark.slow
def test_speech_after_looped_music_is_recovered_and_the_music_is_marked(engine):
    recording = assemble(HOSPITAL, music(180), PRINTING, FLOWERS)
    passages = listen(engine, pcm_file_of(recording.samples))
    assert word_errors(recording.text, text_of(passages)) < 0.05
    assert_nothing_in_silences(passages, recording)
    assert sum(notice.end - notice.start for passage in passages for notice in passage.notices) > 170


@pytest.mark.slow
def test_counting_has_each_number_once(engine):
    numbers = list(map(str, range(21, 92)))
    spoken = asyncio.run(engine.speak(SpeechRequest(", ".join(numbers), seed=1, speed=0.9)))
    assert spoken.duration > 62
    assert re.findall(r"\d\d", text_of(listen(engine, PcmFile.of(spoken), "whisper-base", language="en"))) == numbers


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"language": "en", "language_ranges": [[0, 9.7, "Spanish"]]}], ids=len)
def test_an_opening_in_another_language_neither_decides_nor_is_translated(engine, options):
    recording = assemble(SPANISH, HOSPITAL, PRINTING, FLOWERS, NOUNS)
    passages = listen(engine, pcm_file_of(recording.samples), **options)
    assert passages[-1].language == "en"
    assert word_errors(recording.text, text_of(passages)) < 0.06
    assert ["Spanish" in notice.message for notice in passages[0].notices] == ([] if options else [True])


@pytest.mark.slow
def test_translation_is_into_english_and_names_the_source(engine):
    passages = listen(engine, pcm_file_of(levelled(SPANISH)), translate=True)
    assert (passages[0].language, "people" in text_of(passages)) == ("es", True)


@pytest.mark.slow
def test_times_stay_inside_a_file_that_ends_soon_after_its_last_word(engine):
    recording = assemble(FLOWERS, PRINTING, HOSPITAL, CONCORD, SHORT, hiss(2.4))
    last = words_of(listen(engine, pcm_file_of(recording.samples), language="en"))[-1]
    assert (last.word, last.end) == (" surpassed.", pytest.approx(recording.silences[0][0], abs=0.3))


def test_turbo_does_not_translate(engine):
    with pytest.raises(InputError, match="not trained to translate"):
        asyncio.run(engine.transcriber(TranscriptionRequest(translate=True), "whisper-large-v3-turbo"))
