"""The signs and abbreviations of Spanish and Italian, for a voice that reads phonemes and so knows only words."""

import re
import unicodedata

from vocoloco.text.languages.writing import RAISED_DIGITS
from vocoloco.text.normalise.english.words import table

_SIGNS = {
    "es": table(
        "& y, % por ciento, + más, = igual a, @ arroba, ° grados, × por, ÷ entre, ± más o menos, − menos, € euros,"
        "£ libras, $ dólares, § sección, ² al cuadrado, ³ al cubo"
    ),
    "it": table(
        "& e, % per cento, + più, = uguale a, @ chiocciola, ° gradi, × per, ÷ diviso, ± più o meno, − meno, € euro,"
        "£ sterline, $ dollari, § paragrafo, ² al quadrato, ³ al cubo"
    ),
}
_POWER = {"es": "elevado a", "it": "elevato a"}
_ABBREVIATIONS = {
    "es": table(
        "sr señor, sra señora, srta señorita, sres señores, dr doctor, dra doctora, dña doña, ud usted, uds ustedes,"
        "vd usted, prof profesor, av avenida, avda avenida, pág página, núm número, etc etcétera"
    ),
    "it": table(
        "sig signor, sigg signori, sig.ra signora, dott dottor, dott.ssa dottoressa, dr dottor, prof professor,"
        "prof.ssa professoressa, avv avvocato, ing ingegner, pag pagina, ecc eccetera, etc eccetera"
    ),
}
_ABBREVIATION = re.compile(r"\b([^\W\d_]{2,4})(?:(\.(?:ssa|ra))\b|\.)")
_RAISED = re.compile(f"(?![²³](?![{RAISED_DIGITS}]))⁻?[{RAISED_DIGITS}]+")


def spell_abbreviations(text: str, language: str) -> str:
    """Also lowers powers, which leaves their digits to the rules for numbers."""
    if language not in _ABBREVIATIONS:
        return text

    def say(match: re.Match[str]) -> str:
        word = _ABBREVIATIONS[language].get(match[1].lower() + (match[2] or ""))
        if word is None:
            return match[0]
        ends_sentence = (
            word in ("etcétera", "eccetera", "usted", "ustedes") and text[match.end() + 1 : match.end() + 2].isupper()
        )
        return word + ("." if ends_sentence or match.end() == len(text) else " ")

    if language == "es":
        text = re.sub(r"\bEE\.? ?UU\b(?:\.(?=,| [a-z]))?", "Estados Unidos", text)
    text = _ABBREVIATION.sub(say, text)
    return _RAISED.sub(lambda power: f" {_POWER[language]} {unicodedata.normalize('NFKC', power[0])}", text)


def spell_signs(text: str, language: str) -> str:
    """For those that the rules for numbers have left. May leave extra spaces."""
    if language not in _SIGNS:
        return text
    return text.translate({ord(sign): f" {words} " for sign, words in _SIGNS[language].items()})
