"""Numbers that depend on the words around them, in French, German, Italian, Portuguese and Spanish.

These are Roman numerals, fractions, and the numbers that agree with their noun. A noun's gender is told by its
ending, and by a short list of the commonest nouns that break the rule.
"""

import re
from dataclasses import dataclass
from fractions import Fraction

from vocoloco.text.languages.roman import ROMAN, from_roman
from vocoloco.text.languages.writing import compiled
from vocoloco.text.normalise.number_forms import Words


@dataclass(frozen=True)
class _Grammar:
    # Each is a pattern for a whole word, in any case. A label is followed by its number: "Chapitre 2".
    labels: str
    feminine: str
    not_nouns: str
    # Before a year.
    prepositions: str
    # The word for "and", and the masculine and feminine for "half".
    half: tuple[str, str, str]
    # The names of fractions that are not an ordinal, by denominator.
    parts: dict[int, str]
    # Rulers up to this number take an ordinal.
    last_ordinal_ruler: int


_GRAMMARS = {
    "de": _Grammar(
        "kapitel|teil|band|buch|akt|szene|abschnitt|artikel|anhang|tafel|seite|zeile|nummer|nr|absatz|stufe|klasse|platz",
        r"\w*(?:ung|heit|keit|schaft|ion|tät|ik|ur|ei|enz|anz|erin|tin|din|frau|mutter|tochter|schwester|nacht|stadt"
        r"|hand|zeit|welt|tür|zahl|person|mark|kuh|maus|wand|bank|fahrt|arbeit|antwort|insel|kartoffel|zwiebel|tafel"
        r"|gabel|nummer|milch|wurst)(?<!\bei)(?<!sprung)"
        r"|(?!ge\w+e$|(?:jung|nam|käs|end|aug|kund|kolleg|has|löw|aff|zeug)e$)\w+e",
        "der|die|das|ein|eine|und|oder|er|sie|es|ich|wir|uhr|januar|februar|märz|april|mai|juni|juli|august|september"
        "|oktober|november|dezember",
        "jahr|jahre|seit",
        ("und", "halb", "halbe"),
        {},
        100,
    ),
    "es": _Grammar(
        "capítulo|parte|libro|tomo|volumen|acto|escena|canto|sección|artículo|título|siglos?|página|número",
        r"(?!(?:día|mapa|problema|tema|sistema|idioma|programa|planeta|poema|clima|poeta|turista)s?$)\w+as?"
        r"|\w+(?:[cs]i[oó]n|[dt]ad|tud|umbre)(?:es)?|(?:mujer|noche|tarde|vez|vece|mano|parte|calle|madre|flor|foto"
        r"|llave|clase|ley|luz|luce|frase|fuente|nave|torre|serie|especie|imagen|moto|red)(?:e?s)?",
        "para|contra|hasta|desde|entre|sobre|por|con|sin|del|los|las|que|era|está|fue|son|más|menos|como|una|cada|tras"
        r"|pero|hay|\w+(?:aba|ó)|había|tenía",
        "en|de|año|desde|hasta|entre|hacia",
        ("y", "medio", "media"),
        {3: "tercio"},
        10,
    ),
    "fr": _Grammar(
        "chapitre|partie|livre|tome|volume|acte|scène|chant|section|article|titre|annexe|page|numéro",
        r"(?:\w+(?:[ts]ion|ité|ette|elle|ance|ence|ure|ise|ine|ière|ade|euse|esse|aille|eille|ille|ée|ie)"
        r"|femme|heure|minute|seconde|personne|page|fois|nuit|maison|chose|main|table|porte|chambre|place|lettre|tasse"
        r"|pomme|tonne|ligne|pièce|sœur|mère|voix|fleur|rue|école|classe|boîte|tranche|cuillère|goutte|chaise|étoile"
        r"|langue|phrase|erreur|couleur|part|dent|saison|raison|île|salle|dose|vache|carte|image|gousse)s?"
        r"(?<!musée)(?<!lycée)(?<!musées)(?<!lycées)",
        "elle|elles",
        "en|de|depuis|vers|an|année",
        ("et", "demi", "demie"),
        {3: "tiers", 4: "quart"},
        1,
    ),
    "it": _Grammar(
        "capitolo|parte|libro|tomo|volume|atto|scena|canto|sezione|articolo|titolo|pagina|numero",
        r"(?!(?:problema|tema|sistema|programma|pianeta|poema|clima|poeta|cinema|turista)$)\w+(?:a|tà|[sz]ione|trice)"
        r"|notte|notti|madre|mano|parte|chiave|classe|nave|voce|luce|legge|moglie|foto|auto|ore|volte|settimane|tazze",
        "per|con|tra|fra|che|del|della|alla|nella|sulla|dalla|era|sono|più|meno|come|una|gli|non|contro|nel|sul",
        "nel|del|dal|al|anno",
        ("e", "mezzo", "mezza"),
        {},
        100,
    ),
    "pt": _Grammar(
        "capítulo|parte|livro|tomo|volume|ato|cena|canto|seção|artigo|título|séculos?|página|número",
        r"(?!(?:dia|mapa|problema|tema|sistema|idioma|programa|planeta|poema|clima|poeta|turista|grama)s?$)\w+as?"
        r"|\w+(?:ção|ções|dades?|agem|agens)|(?:mulher|noite|tarde|vez|mão|parte|mãe|flor|foto|chave|colher)(?:e?s)?",
        "para|contra|pela|pelas|das|nas|era|está|uma|cada|mas|havia|tinha",
        "em|de|ano|desde|até|entre",
        ("e", "meio", "meia"),
        {3: "terço"},
        10,
    ),
}
_GERMAN_DATIVE = "mit|von|nach|bei|aus|seit|zu|vor|in|an|ab"
_GERMAN_ACCUSATIVE = "für|durch|gegen|ohne|um|habe|hast|hat|haben|hatte|hatten|gibt|dauert|dauerte"
_GERMAN_MASCULINE = (
    r"\w*(?:tag|monat|mann|euro|dollar|cent|meter|punkt|hund|sohn|bruder|apfel|löffel|platz|schritt|fehler|tisch|stuhl)"
)
# Names that a lone I, V or X can follow. After another name such a letter is more likely an initial.
_RULERS = (
    "Alexand|Alessandro|Alfonso|Afonso|Carl|Charles|Karl|Edu|Édouard|Eli[sz]ab|Isabel|Felipe|Filip|Philipp|Fernando|"
    "Ferdinand|Fran[çcz]|Friedrich|Federico|Georg|Jorge|Giorgio|Guill|Wilhelm|Henri|Heinrich|Enri|Je?an|Juan|João|"
    "Johann|Giovanni|Lé?e?o|Lou?is|Lui[sg]|Ludwig|Napol|Otto|Pa[ubo]l|Pedro|Peter|Pierre|Pietro|"
    "P[ií][eou]|Umberto|Emanuele"
)
_WORD = r"[^\W\d_]+"
_NUMERAL = rf"\b(?P<numeral>{ROMAN})"
_VULGAR = dict(zip("½⅓⅔¼¾⅕⅛⅜⅝⅞", "1/2 1/3 2/3 1/4 3/4 1/5 1/8 3/8 5/8 7/8".split(), strict=True))
_FRACTION = re.compile(
    rf"(?<![\d/.,])(?:(?P<whole>\d{{1,6}}) )?(?P<above>[1-9])/(?P<below>10|[2-9])(?![\d/]|[.,]\d)"
    rf"(?: (?P<noun>{_WORD}))?"
)
_COUNT = re.compile(
    rf"(?<![\w.,:/$€£-])(?<![\d$€£] )(?P<number>[1-9]\d{{0,2}}(?:\.\d{{3}}|\d)?) (?P<noun>{_WORD})\b(?!/)"
)
_LAST_WORD = re.compile(rf"({_WORD})\.? \Z")
_MONTH = {"fr": "janvier|février|mars|avril|mai|juin|juillet|août|(?:septem|octo|novem|décem)bre"}
_MONTH["it"] = "gennaio|febbraio|marzo|aprile|maggio|giugno|luglio|agosto|(?:settem|otto|novem|dicem)bre"
_UNIT = "k?[mg]|[cm][mlg]|l|min|h|kW|[MG]B"


def with_plain_fractions(text: str) -> str:
    """Writes 2½ as 2 1/2."""
    if text.isascii():
        return text
    text = re.sub(f"(?<=\\d)(?=[{''.join(_VULGAR)}])", " ", text).replace("\N{FRACTION SLASH}", "/")
    return text.translate(str.maketrans(_VULGAR))


def spell_numerals(text: str, code: str, words: Words) -> str:
    """Roman numerals, where the word beside them shows that they are numbers."""
    grammar = _GRAMMARS.get(code)
    if grammar is None or not re.search(r"\b[IVXLC]+(?:e|er|re|ème|ᵉ)?\b", text):
        return text
    text = compiled(rf"\b((?i:{grammar.labels})) (?![LC]\b){_NUMERAL}\b(?!['’])").sub(
        lambda match: f"{match[1]} {words(from_roman(match[2]), 'numbering')}", text
    )
    if code == "fr":
        # "Le" and "Ce" are words.
        text = compiled(rf"(?![LC]e\b){_NUMERAL}((?<=\bI)(?:er|re)|(?<!\bI)(?:e|ème|ᵉ))\b").sub(
            lambda match: words(from_roman(match[1]), "ordinal-feminine" if match[2] == "re" else "ordinal-masculine"),
            text,
        )
    if code == "it":
        text = compiled(rf"{_NUMERAL}(?= secolo\b)|(?<=[Ss]ecolo ){ROMAN}\b").sub(
            lambda match: words(from_roman(match[0]), "ordinal-masculine") if match[0] != "I" or match.start() else "I",
            text,
        )
    ruler = rf"\b(?P<name>[A-ZÉ][a-zà-ÿ]+) (?=[IVX]+\b){_NUMERAL}\b(?!['’])(?P<dot>\.(?=,| [a-zäöü]))?"
    return compiled(ruler).sub(lambda match: _ruler(match, code, words), text)


def spell_fractions(text: str, code: str, words: Words) -> str:
    return _FRACTION.sub(lambda match: _fraction(match, code, words), text) if "/" in text else text


def spell_agreeing(text: str, code: str, words: Words) -> str:
    """The numbers whose word depends on their noun. The others stay digits."""
    return _COUNT.sub(lambda match: _agreeing(match, code, words), text) if code in _GRAMMARS else text


def _is(pattern: str, word: str) -> bool:
    return compiled(pattern).fullmatch(word.lower()) is not None


def _word_before(match: re.Match[str]) -> str:
    before = _LAST_WORD.search(match.string, max(0, match.start() - 20), match.start())
    return before[1] if before else ""


def _ruler(match: re.Match[str], code: str, words: Words) -> str:
    name, number = match["name"], from_roman(match["numeral"])
    is_initial = compiled(r"\. [A-Z][a-z]").match(match.string, match.end()) and code != "de"
    is_named = compiled(_RULERS).match(name) and not (is_initial and len(match["numeral"]) == 1)
    if not is_named and (len(match["numeral"]) == 1 or not match.start() or number > 23):
        return match[0]
    is_queen = bool(re.search("(?:a|beth|Isabel|rine)$", name))
    if code == "de":
        return f"{name} {'die' if is_queen else 'der'} {words(number, 'ordinal').capitalize()}"
    is_ordinal = number <= _GRAMMARS[code].last_ordinal_ruler
    rules = ("ordinal-feminine" if is_queen else "ordinal-masculine") if is_ordinal else "numbering"
    return f"{name} {words(number, rules)}{match['dot'] or ''}"


def _fraction(match: re.Match[str], code: str, words: Words) -> str:
    whole, above, below, noun = match["whole"], int(match["above"]), int(match["below"]), match["noun"] or ""
    grammar, value = _GRAMMARS.get(code), Fraction(above, below)
    # "Le 3/5" is a date.
    if value >= 1 or (
        not whole and _is("le|am|vom|el|il", _word_before(match)) and not noun[:1].isupper() and below > 4
    ):
        return match[0]
    is_unit = re.fullmatch(_UNIT, noun)
    if (is_unit or (whole and not grammar)) and 100 % below == 0:
        return f"{int(whole or 0) + float(value)} {noun}".rstrip()
    if grammar is None:
        return match[0]
    is_noun = len(noun) > 2 and not _is(grammar.not_nouns, noun) and (code != "de" or noun[0].isupper())
    is_feminine = is_noun and _is(grammar.feminine, noun)
    joiner, *halves = grammar.half
    if code == "de":
        part = "halb" if below == 2 else f"{words(below, 'ordinal')}l"
        said = words(above, "cardinal-masculine")
        if whole:
            said = words(int(whole), "cardinal-masculine") + said + part
        elif below == 2 and is_noun:
            said = "eine halbe" if is_feminine else "ein halber" if _is(_GERMAN_MASCULINE, noun) else "ein halbes"
        else:
            said += f" {part.capitalize()}" if below > 2 else part
        return f"{said} {noun}".rstrip()
    if below > 2:
        part = grammar.parts.get(below) or words(below, "ordinal-masculine")
        plural = part[:-1] + "i" if code == "it" else part.removesuffix("s") + "s"
        said = f"{words(above, 'cardinal-masculine')} {plural if above > 1 else part}"
    elif whole or (is_noun and code != "fr"):
        said = halves[is_feminine]
    else:
        said = f"{words(1, 'cardinal-feminine' if is_feminine else 'cardinal-masculine')} {halves[0]}"
    if not whole:
        return f"{said} {noun}".rstrip()
    # "Deux jours et demi".
    return f"{whole} {noun} {joiner} {said}" if is_noun else f"{whole} {joiner} {said} {noun}".rstrip()


def _agreeing(match: re.Match[str], code: str, words: Words) -> str:
    grammar, number, noun, before = (
        _GRAMMARS[code],
        int(match["number"].replace(".", "")),
        match["noun"],
        _word_before(match),
    )
    if number == 1 and code in _MONTH and _is(_MONTH[code], noun):
        return f"{words(1, 'ordinal-masculine')} {noun}"
    is_noun = len(noun) > 2 and not _is(grammar.not_nouns, noun) and not re.fullmatch(_UNIT, noun)
    is_year = number > 1000 and _is(grammar.prepositions, before)
    if not is_noun or is_year or _is(grammar.labels, before) or noun[0].isupper() != (code == "de"):
        return match[0]
    # A singular after another number is no noun of its own.
    if number != 1 and (code in ("de", "it") or not noun.endswith(("s", "x"))):
        return match[0]
    is_feminine = _is(grammar.feminine, noun)
    said = words(number, "cardinal-feminine" if is_feminine else "cardinal-masculine")
    if code == "de" and _is(_GERMAN_DATIVE, before):
        said = "einer" if is_feminine else "einem"
    elif code == "de" and _is(_GERMAN_ACCUSATIVE, before) and _is(_GERMAN_MASCULINE, noun):
        said = "einen"
    elif code == "it" and is_feminine and noun[0] in "aeiou":
        return f"un'{noun}"
    elif code == "it" and not is_feminine and re.match("s[^aeiou]|z|gn|ps", noun):
        said = "uno"
    return f"{said} {noun}"
