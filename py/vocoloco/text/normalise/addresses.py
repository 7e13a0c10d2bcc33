"""Web and mail addresses: which are worth saying, and how they are said."""

import re

# The words for a dot, a slash, a hyphen and an @.
_SIGNS = {
    "de": ("Punkt", "Schrägstrich", "Bindestrich", "at"),
    "en": ("dot", "slash", "dash", "at"),
    "es": ("punto", "barra", "guion", "arroba"),
    "fr": ("point", "slash", "tiret", "arobase"),
    "it": ("punto", "barra", "trattino", "chiocciola"),
    "nl": ("punt", "slash", "streepje", "apenstaartje"),
    "pt": ("ponto", "barra", "hífen", "arroba"),
}
_SCHEME = r"(?:https?://|ftp://)"
# The private-use characters stand for entries of the dictionary.
_LABEL = r"[a-z0-9\U000f0000-\U0010ffff][a-z0-9\0\U000f0000-\U0010ffff-]{0,40}+"
_SHORT = re.compile(rf"{_SCHEME}?({_LABEL}(?:\.{_LABEL}){{1,4}}(?:/[a-z][a-z0-9-]*+){{0,2}})/?", re.IGNORECASE)
_LONGEST = 40
_ENDINGS = r"(?-i:com|org|net|edu|gov|io|info|dev|app|ai|uk|eu|de|fr|es|it|nl|ca|au|COM|ORG|NET|EDU|GOV)"
_ADDRESS = re.compile(
    rf"(?<![\w.@-])(?:{_SCHEME}|(?=www\.)|[\w.+-]{{1,64}}@|(?=(?:{_LABEL}\.){{1,4}}{_ENDINGS}\b))"
    rf"{_LABEL}(?:\.{_LABEL}){{1,4}}(?:/[\w-]++){{0,4}}+/?",
    re.IGNORECASE,
)
_DOT_INSIDE = re.compile(r"\.[A-Za-z]{2}")
_WORDS_BEFORE = re.compile(r"[^\W\d_][^\n(\[]*\Z|[a-z,:] *\n *\Z")
_WORDS_AFTER = re.compile(r"[^\n)\].!?]*?[^\W\d_]")
_NEAR = 30


def is_spoken_address(address: re.Match[str]) -> bool:
    """Whether it is short, and part of a sentence: not alone on its line or in its brackets."""
    short = _SHORT.fullmatch(address[0].strip("<>"))
    if not short or len(short[1]) > _LONGEST:
        return False
    text, (start, stop) = address.string, address.span()
    return bool(
        _WORDS_BEFORE.search(text, max(0, start - _NEAR), start) or _WORDS_AFTER.match(text, stop, stop + _NEAR)
    )


def spell_addresses(text: str, language: str | None) -> str:
    """In a language whose words for the signs we lack, an address only loses its "https://"."""
    return _ADDRESS.sub(lambda address: _said(address[0], language), text) if _DOT_INSIDE.search(text) else text


def _said(address: str, language: str | None) -> str:
    address = re.sub(f"(?i)^{_SCHEME}", "", address).rstrip("/")
    if language not in _SIGNS:
        return address
    # Capitals are read as letters.
    address = re.sub(r"(?i)^www\b", "W W W", address)
    address = re.sub(r"(?<=\.)(?!co|io)[a-z]{2}(?=/|\Z)", lambda ending: " ".join(ending[0].upper()), address)
    signs = dict(zip("./-@", _SIGNS[language], strict=True))
    return re.sub("[./@-]", lambda sign: f" {signs[sign[0]]} ", address)
