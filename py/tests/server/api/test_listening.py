"""/v1/audio/transcriptions and /translations, through OpenAI's Python client, with the real whisper-tiny."""

import numpy as np
import pysubs2
import pytest
from openai import BadRequestError, NotFoundError
from openai.types.audio import TranscriptionDiarized, TranscriptionVerbose, TranslationVerbose
from tokenizers import Tokenizer

from support.api import refusal
from support.audio import transcode, write_wav
from support.data import clip_path
from support.speakers import conversation

# The client marks the route of translations as deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:deprecated:DeprecationWarning")

CLIP, SAID = clip_path("en-lj-0008"), "has never been surpassed."


def transcribe(api, **fields):
    return api.client.audio.transcriptions.create(**dict(model="whisper-1", file=CLIP, language="en") | fields)


def test_verbose_json_has_times_and_evidence(api, published):
    reply = transcribe(api, response_format="verbose_json", timestamp_granularities=["word", "segment"])
    heard = TranscriptionVerbose.model_validate(reply.to_dict())  # the client itself checks nothing
    (segment,) = heard.segments
    assert (heard.text, heard.language, heard.duration) == (SAID, "english", pytest.approx(1.78, abs=0.01))
    assert [word.word for word in heard.words] == SAID.split()
    times = [segment.start, *(time for word in heard.words for time in (word.start, word.end)), segment.end]
    assert [0, *times, heard.duration] == sorted([0, *times, heard.duration])
    tokenizer = Tokenizer.from_file(str(published("whisper-tiny") / "tokenizer.json"))
    assert tokenizer.decode([token for token in segment.tokens if token < 50257]) == segment.text == f" {SAID}"
    assert -1 < segment.avg_logprob < 0 <= segment.no_speech_prob < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["srt", "vtt"])
def test_subtitles_are_read_by_another_library(api, name):
    (cue,) = subtitles = pysubs2.SSAFile.from_string(transcribe(api, response_format=name))
    assert (subtitles.format, cue.plaintext) == (name, SAID)
    assert 0 <= cue.start < cue.end <= 1790


@pytest.mark.slow
def test_diarized_json_names_the_speakers_whole_and_streamed(api, tmp_path):
    samples, (first, _) = conversation("en-lj-0001", "en-fleurs-005")
    fields = dict(model="gpt-4o-transcribe-diarize", response_format="diarized_json", chunking_strategy="auto")
    fields["file"] = write_wav(tmp_path / "two.wav", samples, 16000)
    heard = TranscriptionDiarized.model_validate(transcribe(api, **fields).to_dict())
    assert [one.speaker for one in heard.segments] == ["A" if one.start < first[1] else "B" for one in heard.segments]
    assert (heard.segments[-1].speaker, " ".join(one.text for one in heard.segments)) == ("B", heard.text)
    streamed = [event for event in transcribe(api, **fields, stream=True) if event.type == "transcript.text.segment"]
    assert [event.to_dict() for event in streamed] == [one.to_dict() for one in heard.segments]


def test_a_file_is_known_by_its_content_and_a_stream_adds_up_to_its_text(api, tmp_path):
    memo = ("../memo.wav", transcode(CLIP, tmp_path / "memo", "m4a").read_bytes())
    *deltas, done = transcribe(api, file=memo, stream=True, temperature=0, chunking_strategy="auto")
    assert ("".join(event.delta for event in deltas), done.type, done.text) == (SAID, "transcript.text.done", SAID)


@pytest.mark.parametrize("route", ["transcriptions", "translations"])
def test_silence_gives_an_empty_result_in_every_format(api, tmp_path, route):
    silence = write_wav(tmp_path / "silence.wav", np.zeros(8000), 16000)

    def ask(name):
        return getattr(api.client.audio, route).create(model="whisper-1", file=silence, response_format=name)

    assert [ask("json").text, ask("text").strip(), ask("srt").strip(), ask("vtt").strip()] == ["", "", "", "WEBVTT"]
    assert (ask("verbose_json").segments, ask("verbose_json").duration) == ([], 0.5)


@pytest.mark.slow
def test_a_translation_is_in_english(api):
    reply = api.client.audio.translations.create(
        model="whisper-1", file=clip_path("es-fleurs-002"), response_format="verbose_json"
    )
    heard = TranslationVerbose.model_validate(reply.to_dict())
    assert (heard.language, "people" in heard.text, "gente" in heard.text) == ("english", True, False)


@pytest.mark.slow
def test_a_prompt_sets_the_style_of_plain_text(api):
    prompt = "THE BOOK WAS PRINTED LONG AGO. ITS TYPE IS CLEAR. AND THE BEAUTY OF ITS PAGES"
    assert transcribe(api, prompt=prompt, response_format="text").startswith("HAS NEVER BEEN ")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (dict(model="gpt-9-transcribe"), (NotFoundError, "model_not_found", "model")),
        (dict(model=""), (BadRequestError, "missing_required_parameter", "model")),
        (dict(include=["logprobs"]), (BadRequestError, "unknown_parameter", "include")),
        (dict(stream=True, response_format="srt"), (BadRequestError, "invalid_value", "stream")),
        *(
            ({name: value}, (BadRequestError, "invalid_value", name))
            for name, values in {
                "file": [b"", b"not audio", b"ffconcat version 1.0\nfile 'en-lj-0008.flac'\n"],
                "model": ["tts-1"],
                "language": ["Klingon"],
                "prompt": ["a" * 4097],
                "temperature": [1.5, "nan", "warm"],
                "response_format": ["docx"],
                "timestamp_granularities": [["word"], ["letter"]],
            }.items()
            for value in values
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_the_field(api, fields, expected):
    assert refusal(transcribe, api, **fields) == expected


@pytest.mark.parametrize(
    ("media_type", "body", "code"),
    [
        ("application/json", "{}", "invalid_body"),
        ("multipart/form-data", "", "invalid_body"),
        ("multipart/form-data; boundary=x", "nonsense", "invalid_body"),
        ("multipart/form-data; boundary=x", "--x--\r\n", "missing_required_parameter"),
    ],
)
def test_a_body_that_is_not_the_form_is_refused(api, media_type, body, code):
    assert api.ask("POST", "/v1/audio/transcriptions", body, Content_Type=media_type) == (400, code)


def test_the_file_cannot_be_a_path(api):
    fields = dict(model="whisper-1", file=CLIP).items()
    body = "".join(f'--x\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{text}\r\n' for name, text in fields)
    reply = api.ask(
        "POST", "/v1/audio/transcriptions", f"{body}--x--\r\n", Content_Type="multipart/form-data; boundary=x"
    )
    assert reply == (400, "invalid_value")
