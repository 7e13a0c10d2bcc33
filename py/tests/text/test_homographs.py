"""Words with two readings. A failure here names no sentence, because a test set that guides a change is spent."""

import json
from io import BytesIO
from zipfile import ZipFile

import pytest
from scripts.homographs import score
from scripts.homographs.examples import marked_lines, parse_marked, unmarked

from support.data import DATA, ROOT
from vocoloco.text.phonemes.homographs import Homographs
from vocoloco.text.phonemes.homographs.readings import PARTS, READINGS_FILE, depends_on_sense
from vocoloco.text.phonemes.homographs.senses import SENSES_FILE, load_cue_weights
from vocoloco.text.phonemes.homographs.tagger import TAGGER_FILE
from vocoloco_server.site.build import python_bundle

FICTION, WIKIPEDIA = DATA / "homographs/fiction.txt", DATA / "homographs/wikipedia.txt"
EXAMPLE = "We live here. The wind dried her tears. Please read it and lead the way. Change the subject."


@pytest.fixture(scope="module")
def homographs():
    return Homographs()


def accuracy(examples, accent):
    return 1 - len(score.mistakes(examples, accent)) / len(examples)


@pytest.mark.parametrize(
    ("options", "sounds"),
    [
        ((), "lˈɪv wˈɪnd tˈiəz ɹˈiːd lˈiːd sˈʌbdʒɛkt"),
        (("--voice=af_heart",), "lˈɪv wˈɪnd tˈɪɹz ɹˈid lˈid sˈʌbʤɛkt"),
        (("--voice=bf_emma",), "lˈɪv wˈɪnd tˈɪəz ɹˈiːd lˈiːd sˈʌbʤɛkt"),
    ],
)
def test_the_command_reads_by_context(command, options, sounds):
    segments = json.loads(command("say", EXAMPLE, "--dry-run", *options)[1])["segments"]
    said = [word.rstrip(".") for segment in segments for word in segment["phonemes"].split()]
    assert [word for word in said if word in sounds.split()] == sounds.split()


def test_the_tenth_of_wikipedia_that_was_set_aside():
    examples = score.read_examples(WIKIPEDIA)
    assert len(examples) > 1400
    right = accuracy(examples, "en-us")
    assert right >= 0.92


@pytest.mark.parametrize("accent", ["en-us", "en-gb"])
def test_fiction_in_which_the_commonest_reading_is_a_coin_toss(accent):
    examples = score.read_examples(FICTION)
    assert (len(examples), score.commonest_share(examples)) == (400, 0.5)
    right = accuracy(examples, accent)
    assert right >= 0.9


def test_no_scored_sentence_is_among_those_written_for_training():
    folder = ROOT / "scripts/homographs"
    seen = {unmarked(line) for path in folder.glob("*.txt") for line in marked_lines(path)}
    assert seen.isdisjoint(map(unmarked, marked_lines(FICTION) + marked_lines(WIKIPEDIA)))


@pytest.mark.parametrize("accent", ["en-us", "en-gb"])
def test_inflected_forms(accent):
    lines = [
        "He lives|verb alone, and knows nothing of their lives|noun.",
        "She tears|verb the letter up, and her tears|noun fall on the pieces.",
        "The path winds|verb up to where the winds|noun are cold.",
        "He wound|past a rag round the wound|noun.",
        "She used|habit to say that he used|verb too much salt.",
        "He records|verb the songs and sells the records|noun.",
        "The wind|noun's howl woke us.",
    ]
    assert score.mistakes(parse_marked(lines), accent) == []


@pytest.mark.parametrize(
    ("word", "phonemes"),
    [
        ("housed", "hˈWzd"),
        ("houses", "hˈWzᵻz"),
        ("tearing", "tˈɛɹɪŋ"),
        ("winding", "wˈIndɪŋ"),
        ("wounded", "wˈundᵻd"),
        ("well-read", "wˌɛlɹˈɛd"),
        ("table", None),
    ],
)
def test_a_form_with_one_reading_needs_no_context(homographs, word, phonemes):
    assert homographs.pronounce([word], 0, "en-us") == phonemes


@pytest.mark.parametrize("around", [[], [""], ["to"], ["to", ""], ["“", "…", "東京"], ["very"] * 500])
def test_any_context_gives_one_of_the_readings(homographs, around):
    for word in ("used", "LEAD", "Live"):
        readings = [reading.british for reading in score.TABLE[word.lower()]]
        assert homographs.pronounce([*around, word, *around], len(around), "en-gb") in readings


def test_the_three_files_belong_together():
    two_way = {word: readings for word, readings in score.TABLE.items() if len(readings) > 1}
    assert two_way.keys() <= set(json.loads(TAGGER_FILE.read_bytes())["words"].split(" "))
    for word, readings in score.TABLE.items():
        assert {part for reading in readings for part in reading.parts} == set(PARTS), word
    widths = {word: {len(row) for row in cues.values()} for word, cues in load_cue_weights().items()}
    assert widths == {word: {len(readings) - 1} for word, readings in two_way.items() if depends_on_sense(readings)}


def test_the_page_gets_the_model_and_it_is_small():
    bundle = ZipFile(BytesIO(python_bundle()))
    members = [f"vocoloco/text/phonemes/homographs/{path.name}" for path in (READINGS_FILE, SENSES_FILE, TAGGER_FILE)]
    assert sum(bundle.getinfo(name).compress_size for name in members) < 500_000
