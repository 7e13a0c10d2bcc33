import asyncio
import json

import numpy as np
import pytest
import tokenizers
from hypothesis import example, given
from hypothesis import strategies as st

from support.data import CLIPS
from support.listening import TIMED, listen, pcm_file_of, words_of
from support.recordings import speech
from vocoloco.models.whisper.words import Phrase, first_frames, in_order, split_words
from vocoloco.text.tokenizers.bpe import Tokenizer
from vocoloco.types.transcript import Notice, Word, join_texts, merge_notices


@pytest.fixture(scope="module")
def ours(published):
    return Tokenizer(json.loads((published("whisper-tiny") / "tokenizer.json").read_bytes()))


@pytest.fixture(scope="module")
def theirs(published):
    return tokenizers.Tokenizer.from_file(str(published("whisper-tiny") / "tokenizer.json"))


def errors_of_word_times(engine, tokenizer, clip, expected, **options):
    """In seconds, against transformers, whose tokens and probabilities must be matched on the way."""
    (passage,) = listen(engine, pcm_file_of(speech(clip)), **options)
    assert [token for tokens in passage.evidence.tokens for token in tokens] == expected["tokens"]
    assert passage.language == CLIPS[clip]["language"]
    assert passage.evidence.no_speech_prob == pytest.approx(expected["no_speech"], abs=0.005)
    counts = [count for tokens in passage.evidence.tokens for _, count in split_words(tokenizer, list(tokens))]
    errors = []
    for word, count, stop in zip(words_of([passage]), counts, np.cumsum(counts), strict=True):
        assert word.probability == pytest.approx(np.mean(expected["chances"][stop - count : stop]), abs=0.01)
        errors += [word.start - expected["times"][stop - count][0], word.end - expected["times"][stop - 1][1]]
    return np.abs(errors)


@pytest.mark.parametrize("clips", [["ja-fleurs-1837"], pytest.param(list(CLIPS), marks=pytest.mark.slow)], ids=len)
def test_word_times_are_transformers(engine, ours, clips):
    errors = np.concatenate([errors_of_word_times(engine, ours, clip, TIMED[clip]) for clip in clips])
    print(f"{np.mean(errors <= 0.1):.1%} of {len(errors)} times are within 100 ms")
    assert np.mean(errors <= 0.1) >= 0.9


@pytest.mark.slow
def test_a_vocabulary_prompt_has_the_effect_that_it_has_in_transformers(engine, ours):
    expected = TIMED["prompted"]
    errors = errors_of_word_times(engine, ours, expected["clip"], expected, prompt=expected["prompt"])
    assert np.median(errors) < 0.02
    assert ("Goethe" in expected["text"], "Goethe" in TIMED[expected["clip"]]["text"]) == (True, False)


def test_a_folder_without_alignment_heads_uses_the_later_layers(model_named, random_model):
    settings = asyncio.run(model_named(random_model("narrow")).settings())
    assert settings.alignment_heads == [(1, 0), (1, 1)]


@given(st.text(st.sampled_from("aSs'’trvemld 09\t\n.,!ſ²٣中か한ยß😀\u00a0<|>"), max_size=40))
@example("Dr. O'Neill's 3.5 kg, <|en|> I'M")
def test_text_is_encoded_as_tokenizers_does(ours, theirs, text):
    theirs.encode_special_tokens = True
    assert ours.encode_plain(text) == theirs.encode(text, add_special_tokens=False).ids
    assert ours.decode(ours.encode_plain(text)) == text


@pytest.mark.parametrize(
    "words",
    [
        ' He| said,| "don\'t"| (twice)| - well-known| 3.5%| $20...',
        " ¿Qué| tal?| Ça| va ?| « Oui »",
        "他|说：|「好，|2017|年。」|OK",
        " 안녕하세요| 여러분.",
        " مرحبا،| كيف| حالك؟",
    ],
)
def test_words_keep_their_punctuation(ours, words):
    tokens = ours.encode_plain(words.replace("|", ""))
    found = split_words(ours, tokens)
    assert "|".join(text for text, _ in found) == words
    assert sum(count for _, count in found) == len(tokens)


def test_thai_is_cut_into_pieces_that_keep_their_marks(ours):
    text = "สวัสดีครับทุกคน"
    pieces = [piece for piece, _ in split_words(ours, ours.encode_plain(text))]
    assert ("".join(pieces), len(pieces) > 3, all(piece[0].isalpha() for piece in pieces)) == (text, True, True)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (7, 40), (30, 12)])
def test_the_alignment_is_the_best_path(shape):
    affinities = np.random.default_rng(0).standard_normal(shape).astype(np.float32)
    paths = {(-1, -1): (0.0, [])}  # to each cell: the best total, and where its path entered each row
    for row, frame in np.ndindex(shape):
        steps = [(row - 1, frame - 1), (row - 1, frame), (row, frame - 1)]
        total, entries = max(paths[step] for step in steps if step in paths)
        paths[row, frame] = total + float(affinities[row, frame]), [*entries, frame][: row + 1]
    assert first_frames(affinities) == paths[shape[0] - 1, shape[1] - 1][1]


@given(st.lists(st.tuples(st.floats(0, 4), st.floats(0, 4)), min_size=1, max_size=120))
def test_words_always_get_a_length_and_an_order(spans):
    (phrase,) = in_order([Phrase([Word("a", *span) for span in spans], [], [], None)], 1, 3)
    times = [time for word in phrase.words for time in (word.start, word.end)]
    assert [1, *times, 3] == sorted([1, *times, 3])
    assert all(word.start < word.end for word in phrase.words)


@pytest.mark.parametrize(
    "parts", ["One.| Two", "该项目|2011年。|但是,|好", "はい。|そうです", "안녕.| 네", "好| OK| 好"]
)
def test_segments_are_joined_with_spaces_only_where_the_script_has_them(parts):
    assert join_texts(part.strip() for part in parts.split("|")) == parts.replace("|", "")


def test_notices_that_run_on_become_one():
    notices = [Notice(0, 15, "a"), Notice(15, 30, "a"), Notice(30, 40, "b"), Notice(50, 60, "b")]
    assert merge_notices(notices) == (Notice(0, 30, "a"), *notices[2:])
