"""`[word](/phonemes/)`, and IPA and respellings in the dictionary."""

from dataclasses import replace

import pytest

from vocoloco.text.documents import read_document
from vocoloco.text.normalise.spelling import raw_spoken
from vocoloco.text.script import Reading, segments, spoken, warnings
from vocoloco.text.subtitles import read_subtitles

OTHER = Reading(lambda text: len(text) / 14, "en")
PHONEMIC = replace(OTHER, reads_phonemes=True)
KOKORO = "[Kokoro](/kˈOkəɹO/)"


@pytest.mark.parametrize(
    "marked",
    [KOKORO, "[Dr. 1999](/ˈdɒk.tə naɪn/)", "[東京](/toʊkjoʊ/)", "[lead](/lid/)", "[sigh](/saɪ/)", "[θ](/θˈeɪtə/)"],
)
def test_an_override_is_kept_as_written_and_other_models_get_the_word(marked):
    text, expected = f"Ask {marked}'s 2 friends.", f"Ask {marked}'s two friends."
    found = segments(text, PHONEMIC)
    assert [segment.spoken for segment in found] == [expected]
    assert warnings(found, PHONEMIC) == []
    assert raw_spoken(text, "en") == expected
    word = marked[1 : marked.index("]")]
    assert spoken(text, OTHER) == spoken(f"Ask {word}'s 2 friends.", OTHER)


@pytest.mark.parametrize("link", ["[docs](/guide/)", "[docs](/docs/)", "[docs](/getting-started/)", "[docs](/v2/)"])
def test_a_link_is_no_override(link):
    assert spoken(f"See {link}.", PHONEMIC) == raw_spoken(f"See {link}.", "en") == "See docs."


def test_an_override_may_be_wrapped_or_respelled():
    assert (
        spoken("In [New\nYork](/nu jɔ(r)k/) [Sean](/SHAWN/)", PHONEMIC) == "In [New York](/nu jɔrk/) [Sean](/ˈʃɔːn/)."
    )


def test_an_override_is_never_cut_and_takes_the_time_of_its_word():
    marked = "[New York, NY](/nuː ˈjɔːɹk, ɛn ˈwaɪ/)"
    assert PHONEMIC.seconds(f"In {marked}.") == PHONEMIC.seconds("In New York, NY.")
    found = segments(f"{marked} " * 4, replace(PHONEMIC, longest=0.5))
    assert [segment.spoken[:-1] for segment in found] == [marked] * 4


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", f"Ask *{KOKORO}* and [docs](/guide/)."),
        ("a.html", f"<html><p>Ask <i>{KOKORO}</i> and docs.</p>"),
        ("a.txt", f"Ask {KOKORO} and docs."),
    ],
)
def test_documents_keep_overrides(name, content):
    assert read_document(content.encode(), name).chapters[0].text == f"Ask {KOKORO} and docs."


def test_subtitles_keep_overrides():
    content = f"1\n00:00:01,000 --> 00:00:03,000\n[door slams] {KOKORO} is here. (LAUGHS)\n"
    assert read_subtitles(content.encode(), "a.srt").cues[0].text == f"{KOKORO} is here."


@pytest.mark.parametrize(
    ("written", "said", "phonemes", "for_others"),
    [
        ("Siobhan", "shiv-AWN", "ʃɪvˈɔːn", "shiv-awn"),
        ("Siobhan", "shə-VAWN", "ʃəˈvɔːn", "shuh-vawn"),
        ("Siobhan", "/ʃɪˈvɔːn/", "ʃɪˈvɔːn", "Siobhan"),
        ("Siobhan", "ʃɪˈvɔːn", "ʃɪˈvɔːn", "Siobhan"),
        ("Okafor", "oh-KAH-for", "oʊˈkɑːfɔːɹ", "oh-kah-for"),
        ("Hermione", "her-MY-onee", "həɹˈmaɪoʊniː", "her-my-onee"),
        ("Alabama", "AL-uh-BAM-uh", "ˌæləˈbæmə", "al-uh-bam-uh"),
        ("Dvořák", "DVOR-zhahk", "ˈdvɔːɹʒɑːk", "dvor-zhahk"),
        ("de Gaulle", "duh GAWL", "də ˈɡɔːl", "duh gawl"),
        ("Niamh", "NEEV", "ˈniːv", "neev"),
        ("Quixote", "KWIK-sote", "ˈkwɪksoʊt", "kwik-sote"),
        ("SQL", "SEE-kwul", "ˈsiːkwəl", "see-kwul"),
        ("gnocchi", "NYOK-ee", "ˈnjɒkiː", "nyok-ee"),
    ],
)
def test_the_dictionary_takes_ipa_and_respellings(written, said, phonemes, for_others):
    text, entries = f"It is {written}'s turn.", {written: said}
    assert spoken(text, replace(PHONEMIC, dictionary=entries)) == f"It is [{written}](/{phonemes}/)'s turn."
    assert spoken(text, replace(OTHER, dictionary=entries)) == f"It is {for_others}'s turn."


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("SQL", "S-Q-L"),
        ("MySQL", "my-S-Q-L"),
        ("MySQL", "my-SQL"),
        ("macOS", "mac-OS"),
        ("USD", "US-dollar"),
        ("link", "URL"),
        ("Bureau", "FBI"),
        ("genes", "DNA"),
        ("World Health Organization", "WHO"),
        ("xray", "X-ray"),
    ],
)
def test_letters_in_the_dictionary_stay_letters(written, said):
    assert spoken(written, replace(PHONEMIC, dictionary={written: said})) == f"{said}."


def test_a_respelling_among_ordinary_words():
    assert spoken("Doc", replace(PHONEMIC, dictionary={"Doc": "Doctor shiv-AWN"})) == "Doctor [shiv-awn](/ʃɪvˈɔːn/)."


def test_an_alphabet_that_shares_letters_with_ipa_is_still_words():
    assert spoken("gln", replace(OTHER, language="az", dictionary={"gln": "gələn"})) == "gələn."
