"""How web and mail addresses are said."""

import re

from vocoloco.text.languages.addresses import LABEL, SCHEME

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
_ENDINGS = r"(?-i:com|org|net|edu|gov|io|info|dev|app|ai|uk|eu|de|fr|es|it|nl|ca|au|COM|ORG|NET|EDU|GOV)"
_ADDRESS = re.compile(
    rf"(?<![\w.@-])(?:{SCHEME}|(?=www\.)|[\w.+-]{{1,64}}@|(?=(?:{LABEL}\.){{1,4}}{_ENDINGS}\b))"
    rf"{LABEL}(?:\.{LABEL}){{1,4}}(?:/[\w-]++){{0,4}}+/?",
    re.IGNORECASE,
)
_DOT_INSIDE = re.compile(r"\.[A-Za-z]{2}")


def spell_addresses(text: str, language: str | None) -> str:
    """In a language whose words for the signs we lack, an address only loses its "https://"."""
    return _ADDRESS.sub(lambda address: _said(address[0], language), text) if _DOT_INSIDE.search(text) else text


def _said(address: str, language: str | None) -> str:
    address = re.sub(f"(?i)^{SCHEME}", "", address).rstrip("/")
    if language not in _SIGNS:
        return address
    # Capitals are read as letters.
    address = re.sub(r"(?i)^www\b", "W W W", address)
    address = re.sub(r"(?<=\.)(?!co|io)[a-z]{2}(?=/|\Z)", lambda ending: " ".join(ending[0].upper()), address)
    signs = dict(zip("./-@", _SIGNS[language], strict=True))
    return re.sub("[./@-]", lambda sign: f" {signs[sign[0]]} ", address)
