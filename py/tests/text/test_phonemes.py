import asyncio
import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.data import DATA
from vocoloco.storage.assets import WEB
from vocoloco.text.phonemes import as_espeak, load_phonemizer, require_phonemes
from vocoloco.text.phonemes.english.sorted_lines import SortedLines
from vocoloco.types.errors import InputError

ACCENTS = ["en-us", "en-gb", "es", "it"]


@cache
def phonemizer(accent):
    async def read_asset(path):
        return (WEB / path).read_bytes()

    return asyncio.run(load_phonemizer(accent, read_asset))


def say(text, accent="en-us"):
    return phonemizer(accent)(text).phonemes


def starter(text):
    return as_espeak(phonemizer("en-gb")(text)).phonemes


def test_the_known_answer():
    assert (
        say("The little boat drifted past the harbor before sunrise.")
        == "ðə lˈɪTᵊl bˈOt dɹˈɪftᵻd pˈæst ðə hˈɑɹbəɹ bəfˈɔɹ sˈʌnɹˌIz."
    )


@pytest.mark.parametrize(
    ("word", "american", "british", "for_starter"),
    [
        ("poor", "pˈʊɹ", "pˈɔː", "pˈʊə"),
        ("favourable", "fˈAvəɹəbəl", "fˈAvəɹəbᵊl", "fˈeɪvəɹəbəl"),
        ("vigour", "vˈɪɡəɹ", "vˈɪɡə", "vˈɪɡə"),
        ("tolerably", "tˈɑləɹəbli", "tˈɒləɹəbli", "tˈɒləɹəbli"),
        ("realising", "ɹˈiəlˌIzɪŋ", "ɹˈɪəlIzɪŋ", "ɹˈiəlaɪzɪŋ"),
        ("flowerbed", "flˈWəɹbˌɛd", "flˈWəbˌɛd", "flˈaʊəbˌɛd"),
        ("ebook", "ˈibˌʊk", "ˈiːbʊk", "ˈiːbʊk"),
        ("glancing", "ɡlˈænsɪŋ", "ɡlˈɑːnsɪŋ", "ɡlˈansɪŋ"),
        ("staring", "stˈɛɹɪŋ", "stˈɛːɹɪŋ", "stˈeəɹɪŋ"),
        ("waited", "wˈATᵻd", "wˈAtɪd", "wˈeɪtɪd"),
    ],
)
def test_a_word_in_each_accent(word, american, british, for_starter):
    assert (say(word), say(word, "en-gb"), starter(word)) == (american, british, for_starter)
    assert not phonemizer("en-us")(word).tokens[0].is_guess


@pytest.mark.parametrize(
    ("word", "phonemes"),
    [
        # The right stem, of two that are words.
        ("hoped", "hˈOpt"),
        ("hopped", "hˈɑpt"),
        ("ranging", "ɹˈAnʤɪŋ"),
        ("toiled", "tˈYld"),
        ("severing", "sˈɛvəɹɪŋ"),
        # Names that only look inflected.
        ("Frances", "fɹˈænsɪs"),
        ("Rollins", "ɹˈɑlɪnz"),
        # Affixes and spellings.
        ("unassailed", "ˌʌnəsˈAld"),
        ("drily", "dɹˈIli"),
        ("knowest", "nˈOɪst"),
        ("maketh", "mˈAkəθ"),
        ("civilisation", "sˌɪvələzˈAʃən"),
        ("wilful", "wˈɪlfᵊl"),
        ("dropt", "dɹˈɑpt"),
        ("goood", "ɡˈʊd"),
        # Apostrophes.
        ("goin’", "ɡˈOɪn"),
        ("’tis", "tˈɪz"),
        ("'ouse", "ˈWs"),
        ("roun'", "ɹˈWn"),
        ("heav'n", "hˈɛvᵊn"),
        ("ship'll", "ʃˈɪpəl"),
        ("sisters'", "sˈɪstəɹz"),
        # Hyphens, capitals and accents.
        ("to-day", "tədˈA"),
        ("twenty-one", "twˌɛntiwˈʌn"),
        ("anti-US", "ˌæntijˌuˈɛs"),
        ("UN-backed", "jˌuˈɛnbˌækt"),
        ("N-no", "nənˈO"),
        ("FBI's", "ˌɛfbˌiˈIz"),
        ("McCarthys", "məkˈɑɹθiz"),
        ("DVDs", "dˌivˌidˈiz"),
        ("NASA", "nˈæsə"),
        ("Miz", "mˈɪz"),
        ("café", "kæfˈA"),
    ],
)
def test_kinds_of_word(word, phonemes):
    (token,) = phonemizer("en-us")(word).tokens
    assert (token.phonemes, token.is_guess) == (phonemes, False)


@pytest.mark.parametrize(
    ("text", "phonemes"),
    [
        ("the end, the road", "ði ˈɛnd, ðə ɹˈOd"),
        ("to eat, to see, to.", "tʊ ˈit, tə sˈi, tu."),
        ("I am a cat, I am.", "ˌI ɐm ɐ kˈæt, ˌI æm."),
        ("He could see he could.", "hˌi kʊd sˈi hi kˈʊd."),
        ("plan A is a plan", "plˈæn ˈA ɪz ɐ plˈæn"),
        ("it is NOT", "ɪt ɪz nˈɑt"),
        ("THE END OF IT", "ði ˈɛnd ʌv ɪt"),
        ("the US helps US!", "ðə jˌuˈɛs hˈɛlps ˈʌs!"),
        ("J. K. left the U.S.", "ʤˈA kˈA lˈɛft ðə jˌuˈɛs."),
        ("\"Yes,\" she said--'no' [twice]...", "“jˈɛs,” ʃi sˈɛd—“nˈO” (twˈIs)..."),
        ("one 中 ★, _two_", "wˈʌn, tˈu"),
    ],
)
def test_words_in_their_sentence(text, phonemes):
    assert say(text) == phonemes


def test_the_starter_voice_pauses_at_commas_and_links_an_r():
    assert starter('"Far away" -- the apple (a red one)!') == "fˈɑːɹ ɐwˈeɪ, ðɪ ˈapəl, ɐ ɹˈɛd wˈʌn!"


def test_guesses_are_marked():
    tokens = phonemizer("en-us")("Queequeg's friends unhurriedly left Netherfield.").tokens
    assert [token.text for token in tokens if token.is_guess] == ["Queequeg's", "Netherfield"]


def test_tokens_keep_their_places():
    spoken = "Oh, [Siobhan](/ʃɪˈvɔːn/)'s here."
    tokens = phonemizer("en-gb")(spoken).tokens
    assert [(token.text, spoken[token.start : token.stop], token.is_word) for token in tokens] == [
        ("Oh", "Oh", True),
        (",", ",", False),
        ("Siobhan", "[Siobhan](/ʃɪˈvɔːn/)'s", True),
        ("here", "here", True),
        (".", ".", False),
    ]
    assert tokens[2].phonemes == "ʃɪvˈɔːnz"


@pytest.mark.parametrize(
    ("written", "american", "british"),
    [
        ("'tʃeɪn.dʒɪŋ", "ʧˈAnʤɪŋ", "ʧˈAnʤɪŋ"),
        ("ˈbɝdɚ", "bˈɜɹdəɹ", "bˈɜːdə"),
        ("bɜːd", "bˈɜɹd", "bˈɜːd"),
        ("gəʊ", "ɡˈO", "ɡˈQ"),
        ("red", "ɹˈɛd", "ɹˈɛd"),
        ("ˈbʌtn̩", "bˈʌtᵊn", "bˈʌtᵊn"),
        ("ðeə", "ðˈɛɹ", "ðˈɛː"),
        ("kˈOkəɹO", "kˈOkəɹO", "kˈQkəɹQ"),
        ("wˈɔTəɹ", "wˈɔTəɹ", "wˈɔːtə"),
    ],
)
def test_an_override_in_either_alphabet(written, american, british):
    spoken = f"[word](/{written}/)"
    require_phonemes(spoken)
    assert (say(spoken), say(spoken, "en-gb")) == (american, british)


@pytest.mark.parametrize(("written", "message"), [("ʘa", "'ʘ'.*'word'"), ("r3d", "'3'"), ("ˈ.", "no sound")])
def test_an_override_that_cannot_be_said_is_refused(written, message):
    with pytest.raises(InputError, match=message):
        require_phonemes(f"A [word](/{written}/).")


# The expected values are espeak-ng's, as misaki rewrites them.
@pytest.mark.parametrize(
    ("accent", "text", "phonemes"),
    [
        ("es", "Era un poco codicioso el mancebo", "ˈeɾa ˈum pˈoko kˌoðiθjˈoso el manθˈeβo"),
        ("es", "¿Quién tenga mañana?", "kjˈen tˈɛŋɡa maɲˈana?"),
        ("es", "especialmente, economía, reloj", "ˌespeθjˈalmˈente, ˌekonomˈia, relˈox"),
        ("es", "aunque muy crueles", "ˌWnke mˈuj kɾuˈeles"),
        ("es", "patria, carreras, llegar", "pˈatɾia, karˈeɾas, ʎeɣˈaɾ"),
        ("it", "Io son fatto di legno durissimo", "ˈio sˈon fˈatːo dɪ lˈeɲɲo dʊrˈiSimo"),
        ("it", "così ti lascio subito", "kozˈi tɪ lˈaʃo sˈubito"),
        ("it", "incredibile, vincere, cadere", "inkredˈibile, vˈinʧere, kadˈere"),
        ("it", "usano, lontano, economia, socio", "ˈuzano, lontˈano, ekonomˈia, sˈɔʧo"),
        ("it", "nuovo prezzo, quantita'", "nʊˈɔvo prˈɛʦːo, kwantitˈa"),
    ],
)
def test_spanish_and_italian(accent, text, phonemes):
    assert say(text, accent) == phonemes


@pytest.mark.parametrize("accent", ["es", "it"])
def test_every_word_of_the_plain_sentences_is_said(accent):
    sentences = (DATA / f"sentences-{accent}.txt").read_text(encoding="utf-8").splitlines()
    assert len(sentences) == 30
    for sentence in sentences:
        assert len(say(sentence, accent).split()) == len(sentence.split())


@pytest.fixture(scope="module")
def symbols(published):
    kokoro = json.loads((published("kokoro") / "tokenizer.json").read_text(encoding="utf-8"))
    piper = json.loads(next(published("piper-ljspeech").rglob("*.onnx.json")).read_text(encoding="utf-8"))
    return set(kokoro["model"]["vocab"]), set(piper["phoneme_id_map"])


PIECES = [*"aeiouyhstngclqrxAIS'’-. \"(—éñüàß中α", "ing", "un", "'s", "[a](/", "/)", *"ˈːəɹʊɚ̩ʁøyQT"]


@settings(max_examples=150, deadline=None)
@given(text=st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=14).map("".join))
def test_any_text_gives_only_symbols_that_the_voices_have(symbols, text):
    kokoro, piper = symbols
    for spoken in (text, f"[word](/{text}/)'s"):
        for accent in ACCENTS:
            assert set(say(spoken, accent)) <= kokoro
        assert set(starter(spoken)) <= piper


def test_sorted_lines_find_every_word_and_no_other():
    words = sorted(f"{number:o}" for number in range(0, 4000, 2))
    lines = SortedLines("".join(f"{word} é{word}\n" for word in words).encode())
    assert [lines.get(word) for word in words] == [f"é{word}" for word in words]
    assert not any(lines.get(word) for word in ["", "!", "z", *(f"{number:o}" for number in range(1, 4000, 2))])
